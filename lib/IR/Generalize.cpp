#include "IR/Generalize.h"

#include "Support/Words.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace cuport {
namespace {

/// Whether Rest starts with Argument, where a parameter's name would mean the same.
bool startsWithArgument(llvm::StringRef Before, llvm::StringRef Rest, llvm::StringRef Argument) {
  if (Argument.empty() || !Rest.consume_front(Argument) || !Rest.take_while(isWordPart).empty() ||
      Rest.ltrim('>').starts_with("::"))
    return false;
  Before = Before.rtrim();
  // Elsewhere the type of a number matters.
  if (llvm::isDigit(Argument.front()))
    return !Before.empty() && !Rest.empty() && llvm::is_contained({'<', ',', '['}, Before.back()) &&
           llvm::is_contained({'>', ',', ']'}, Rest.front());
  return llvm::none_of(std::array{"signed", "long", "::", "."},
                       [&](const char *Word) { return Before.ends_with(Word); });
}

} // namespace

std::optional<std::string> generalize(llvm::ArrayRef<InstanceText> Instances) {
  const std::vector<TemplateParameter> &Parameters = Instances[0].In->TemplateParameters;
  std::vector<llvm::StringRef> Rests;
  for (const InstanceText &Each : Instances)
    Rests.emplace_back(Each.Text);
  std::string Common;
  const auto Take = [&](size_t Index, std::string TemplateParameter::*Part,
                        const std::string &Spelling) {
    const auto PartOf = [&](const InstanceText &Each) -> llvm::StringRef {
      return Each.In->TemplateParameters[Index].*Part;
    };
    for (const auto &[Each, Rest] : llvm::zip(Instances, Rests))
      if (!startsWithArgument(Common, Rest, PartOf(Each)))
        return false;
    if (llvm::all_equal(llvm::map_range(Instances, PartOf)))
      return false;
    for (const auto &[Each, Rest] : llvm::zip(Instances, Rests))
      Rest = Rest.drop_front(PartOf(Each).size());
    Common += Spelling;
    return true;
  };
  const auto TakeArgument = [&](size_t Index) {
    return Take(Index, &TemplateParameter::Argument, Parameters[Index].Name);
  };
  const auto TakeElement = [&](size_t Index) {
    return Take(Index, &TemplateParameter::Element,
                "typename " + Parameters[Index].Name + "::value_type");
  };
  while (!llvm::all_equal(Rests)) {
    if (llvm::any_of(llvm::seq(Parameters.size()), TakeArgument) ||
        llvm::any_of(llvm::seq(Parameters.size()), TakeElement))
      continue;
    const llvm::StringRef Word =
        Rests[0].take_front(std::max<size_t>(1, Rests[0].take_while(isWordPart).size()));
    for (llvm::StringRef &Rest : Rests)
      if (Word.empty() || !Rest.consume_front(Word) ||
          (isWordPart(Word[0]) && !Rest.take_while(isWordPart).empty()))
        return std::nullopt;
    Common += Word;
  }
  return Common + Rests[0].str();
}

} // namespace cuport
