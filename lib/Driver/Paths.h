// Small operations on paths that several parts of the driver need.

#ifndef CUPORT_DRIVER_PATHS_H
#define CUPORT_DRIVER_PATHS_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <string>

namespace cuport {

/// `Path`, as seen from `Directory`. An empty `Directory` is the current one.
inline std::string resolvePath(llvm::StringRef Directory, llvm::StringRef Path) {
  llvm::SmallString<128> Result(llvm::sys::path::is_absolute(Path) ? "" : Directory);
  llvm::sys::path::append(Result, Path);
  return std::string(Result);
}

/// An absolute form of `Path` with no `.` or `..` in it.
inline std::string absolutePath(llvm::StringRef Path) {
  llvm::SmallString<128> Result(Path);
  if (llvm::sys::fs::make_absolute(Result))
    return Path.str(); // The current directory is gone, and opening the path will say so.
  llvm::sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  return std::string(Result);
}

inline std::string directoryOf(llvm::StringRef Path) {
  llvm::StringRef Parent = llvm::sys::path::parent_path(Path);
  return Parent.empty() ? "." : Parent.str();
}

inline std::string withExtension(llvm::StringRef Path, llvm::StringRef Extension) {
  llvm::SmallString<128> Result(Path);
  llvm::sys::path::replace_extension(Result, Extension);
  return std::string(Result);
}

inline bool isCudaFile(llvm::StringRef Path) { return llvm::sys::path::extension(Path) == ".cu"; }

} // namespace cuport

#endif
