// The bytes of which a name in C++ source is made.

#ifndef CUPORT_SUPPORT_WORDS_H
#define CUPORT_SUPPORT_WORDS_H

#include "llvm/ADT/StringExtras.h"

namespace cuport {

inline bool isWordPart(char C) { return llvm::isAlnum(C) || C == '_' || !llvm::isASCII(C); }

} // namespace cuport

#endif
