// What must be known of a source before it can be joined to others.

#ifndef CUPORT_FRONTEND_OUTLINE_H
#define CUPORT_FRONTEND_OUTLINE_H

#include "Frontend/Parse.h"

#include <map>

namespace cuport {

struct Outline {
  struct Inclusion {
    /// The line on which the directive ends.
    unsigned Line;
    std::string Header;
  };
  struct File {
    std::string Text;
    /// The paths by which the compiler finds it.
    std::set<std::string> Spellings = {};
    /// Those of the user's headers only.
    std::vector<Inclusion> Includes = {};
    /// Whether a second `#include` of it does nothing.
    bool IsGuarded = false;
    /// Whether it is read twice, or for a flag or a system header.
    bool IsIrregular = false;
  };
  /// The source's real path, by which Files holds it beside its headers.
  std::string Source;
  std::map<std::string, File> Files;
  /// The macros that the source itself defines.
  std::set<std::string> Macros;
  Meaning Means;
  /// The functions that other sources can call, and those that it needs from them, by their
  /// symbols.
  std::set<std::string> Defines, Needs;
  /// Something in it that C and C++ both accept and read differently, if there is any.
  std::string OtherwiseInC;
};

/// Empty if File does not compile.
std::optional<Outline> outlineFile(const SourceFile &File);

/// Only the files that the preprocessor reads, even if it misses some.
Outline listHeaders(const SourceFile &File);

} // namespace cuport

#endif
