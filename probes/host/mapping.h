#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <utility>

#include "probes/host/system_error.h"

namespace pmucheck {

inline size_t page_bytes() { return static_cast<size_t>(getpagesize()); }

/// Readable and writable pages.
class Mapping {
 public:
  /// Zeroed memory; with MAP_SHARED, children forked later share it. Throws std::system_error.
  static Mapping anonymous(size_t bytes, int sharing = MAP_PRIVATE) {
    Mapping mapping(-1, bytes, sharing | MAP_ANONYMOUS);
    if (!mapping) throw std::system_error(mapping.error(), std::generic_category(), "mmap");
    return mapping;
  }

  /// A refusal is evidence, so it is kept in error().
  Mapping(int fd, size_t bytes, int flags = MAP_SHARED)
      : start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, fd, 0)),
        bytes_(bytes),
        error_(start_ == MAP_FAILED ? errno : 0) {}
  Mapping(Mapping&& other) noexcept
      : start_(std::exchange(other.start_, MAP_FAILED)), bytes_(other.bytes_), error_(other.error_) {}
  Mapping& operator=(Mapping&&) = delete;
  ~Mapping() {
    if (*this) munmap(start_, bytes_);
  }

  explicit operator bool() const { return start_ != MAP_FAILED; }
  int error() const { return error_; }
  size_t bytes() const { return bytes_; }

  template <typename Content = std::byte>
  Content* as() const {
    return static_cast<Content*>(start_);
  }

 private:
  void* start_;
  size_t bytes_;
  int error_;
};

}  // namespace pmucheck
