// Writes the functions of a kernel. Where the same loops serve the host too, they stand once:
//
//   static __host__ __device__ void scale_i(float* a, int n) { for (int i : grid_x(0, n)) ... }
//   static __global__ void scale_i_kernel(float* __restrict__ a, int n) { scale_i(a, n); }

#include "Emit/Writer.h"

#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

using Lines = std::vector<std::string>;

/// How a thread starts its part of a reduction, and how it hands that in.
std::pair<std::string, std::string> reductionWords(const Reduction &How, const Capture &C) {
  switch (How.Is) {
  case Reduction::Sum:
    return {"0", "add"};
  case Reduction::Product:
    return {"1", "multiply"};
  default:
    return {C.ResultName + ".initial", How.Is == Reduction::Minimum ? "minimum" : "maximum"};
  }
}

/// Declares Name as a pointer to the elements of C.
std::string declarePointer(const Capture &C, const std::string &Name) {
  std::string Bounds;
  const Type *T = C.Ty;
  for (; T->Is == Type::Array; T = T->Element)
    Bounds += "[" + std::to_string(T->Count) + "]";
  const std::string Element = (C.Mutable ? "" : "const ") + T->Name;
  if (Bounds.empty())
    return Element + "* " + Name;
  return Element + (Name.starts_with("__") ? " (* " : " (*") + Name + ")" + Bounds;
}

class KernelWriter {
public:
  KernelWriter(const NestWriter &W, const Kernel &K) : W(W), K(K), Loops(writeLoops(W, K)) {}

  KernelText write() {
    const Span &Function = W.Plan.In->Body->Where;
    for (const Span &Using : W.Prog.Facts.LocalUsings)
      if (Function.contains(Using.Begin) && Using.End < W.Plan.Source->Where.Begin)
        Locals.push_back(W.Source.render(Using) + ";");
    if (K.Wave)
      Parameters.push_back({.InKernel = "long " + W.Wave, .FromLaunch = W.Wave});
    for (const Capture &C : W.Plan.Captures)
      if (C.Is == Capture::Constant || Loops.InFormulas.contains(&C) ||
          llvm::any_of(C.Offsets, [&](unsigned Offset) { return K.runs(Offset); }))
        add(C);

    Lines Body = Locals;
    Body.push_back(Loops.Text);
    std::string Text = "// " + describe() + "\n";
    if (W.sharesBody()) {
      Text += define("__host__ __device__", K.Name, &KernelParameter::InBody, Body);
      Body = {K.Name + "(" + llvm::join(each(&KernelParameter::FromKernel), ", ") + ");"};
    }
    Body.insert(Body.begin(), Before.begin(), Before.end());
    llvm::append_range(Body, After);
    Text += define("__global__", W.entryOf(K), &KernelParameter::InKernel, Body,
                   /*Compact=*/W.sharesBody() && Body.size() == 1);
    return {&K, std::move(Parameters), Text + "\n"};
  }

private:
  std::string describe() const {
    Lines Counters;
    for (const Axis &A : K.Axes)
      Counters.push_back(A.loop().Counter->Name);
    const std::string Index =
        Counters.size() == 1 ? Counters[0] : "(" + llvm::join(Counters, ", ") + ")";
    std::string Text = "From " + W.Plan.In->Name + ": ";
    if (K.Wave)
      Text += "one launch for each diagonal, one thread for each " + Index;
    else if (K.BlockPerRow)
      Text += "one block for each " + Counters[0] + ", whose threads share " + Counters[1];
    else
      Text += "the threads share the iterations of " + Index;
    return Text + (W.sharesBody() ? ". Called on the host, it runs them all." : ".");
  }

  Lines each(std::string KernelParameter::*Form) const {
    Lines Found;
    for (const KernelParameter &P : Parameters)
      Found.push_back(P.*Form);
    return Found;
  }

  std::string define(const std::string &Space, const std::string &Name,
                     std::string KernelParameter::*Form, const Lines &Body,
                     bool Compact = false) const {
    const std::string &Unit = W.Look.Unit;
    const std::string Head = "static " + Space + " void " + Name + "(";
    if (Compact) {
      Lines Items = each(Form);
      Items.back() += ") { " + Body[0] + " }";
      const std::string OneLine = wrapList("", Head, Items, "", Unit + Unit);
      if (!llvm::StringRef(OneLine).contains('\n'))
        return OneLine + "\n";
      return wrapList("", Head, each(Form), ")", Unit + Unit) + "\n{ " + Body[0] + " }\n";
    }
    return wrapList("", Head, each(Form), ") {", Unit + Unit) +
           reindent("\n" + llvm::join(Body, "\n"), "", Unit) + "\n}\n";
  }

  void pass(const std::string &Declaration, const std::string &Name, const std::string &Host) {
    Parameters.push_back({Declaration, Declaration, Host, Name, Host});
  }

  void addResult(const Capture &C) {
    const std::string Host = C.Source->spelling(), Type = declare(*C.Ty, "");
    Parameters.push_back({"cuport::result<" + Type + "> " + C.ResultName, Type + "& " + C.Name,
                          W.Launch + ".result(" + Host + ")", C.Name, Host});
  }

  /// Whether the kernel names C only as the counter of its axes, which declare their own.
  bool onlyCounts(const Capture &C) const {
    return llvm::all_of(C.Offsets, [&](unsigned Offset) {
      return !K.runs(Offset) || llvm::any_of(K.Nodes, [&](const Node *N) {
        return K.axisOf(*N) && N->Counted->Header->Counter == C.Source->Var &&
               N->Source->Where.contains(Offset);
      });
    });
  }

  void addPrivate(const Capture &C) {
    if (!C.EntryName.empty())
      pass(declare(*C.Ty, C.EntryName), C.EntryName, C.Source->spelling());
    if (!onlyCounts(C))
      Locals.push_back(declare(*C.Ty, C.Name) + (C.ReadsEntry ? " = " + C.EntryName : "") + ";");
    if (!C.takesLastFromThread())
      return;
    addResult(C);
    After.push_back("if (" + Loops.IsLast + ") " + C.ResultName + ".set(" + C.Name + ");");
  }

  void add(const Capture &C) {
    const std::string Host = C.Source->spelling();
    switch (C.Is) {
    case Capture::Value:
      return pass(declare(*C.Ty, C.Name), C.Name, Host);
    case Capture::Array:
      Parameters.push_back({declarePointer(C, "__restrict__ " + C.Name), declarePointer(C, C.Name),
                            W.Launch + "(" + Host + ")", C.Name,
                            Host + (C.Source->Ty->Is == Type::Container ? ".data()" : "")});
      return;
    case Capture::View:
      pass("cuport::span<" + std::string(C.Mutable || C.Ty->Const ? "" : "const ") +
               declare(*C.Ty, "") + "> " + C.Name,
           C.Name, Host);
      Parameters.back().FromLaunch = W.Launch + ".view(" + Host + ")";
      return;
    case Capture::Constant: {
      const std::string &Value = C.Source->Var->ConstantValue;
      Locals.push_back("constexpr " + C.Ty->Name + " " + C.Name + " = " +
                       (C.Ty->IsEnum ? C.Ty->Name + "(" + Value + ")" : Value) + ";");
      return;
    }
    case Capture::Private:
      return addPrivate(C);
    case Capture::Reduced: {
      const auto [Start, Verb] = reductionWords(W.Plan.Nest->Reductions.lookup(C.Source->Var), C);
      addResult(C);
      Before.push_back(declare(*C.Ty, C.Name) + " = " + Start + ";");
      After.push_back(C.ResultName + "." + Verb + "(" + C.Name + ");");
      return;
    }
    }
  }

  const NestWriter &W;
  const Kernel &K;
  const KernelLoops Loops;
  std::vector<KernelParameter> Parameters;
  /// The statements before the loops, and those that only the kernel runs, around all the rest.
  Lines Locals, Before, After;
};

} // namespace

KernelText writeKernel(const NestWriter &W, const Kernel &K) { return KernelWriter(W, K).write(); }

} // namespace cuport
