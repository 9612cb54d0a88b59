# Copies the CUDA file INPUT to OUTPUT with its launches rewritten for the emulation, as
# `cuport build --target=emulate` does to a port. Run with cmake -P.
file(READ "${INPUT}" text)
string(REPLACE "<<<" " * cuport::emulate::launch(" text "${text}")
string(REPLACE ">>>" ")" text "${text}")
file(WRITE "${OUTPUT}" "#line 1 \"${INPUT}\"\n${text}")
