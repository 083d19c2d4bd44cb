#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmucheck {

/// CPU numbers in rising order, written as the kernel writes them: "0-3,8".
class CpuSet {
 public:
  /// Eight times the most that Linux can be configured for; it bounds the memory that a list can claim.
  static constexpr int kLimit = 65536;

  CpuSet() = default;
  CpuSet(std::initializer_list<int> cpus);

  /// Nothing if the text is not a CPU list.
  static std::optional<CpuSet> parse(std::string_view text);
  std::string text() const;

  void insert(int cpu);
  bool contains(int cpu) const;
  bool empty() const { return cpus_.empty(); }
  size_t size() const { return cpus_.size(); }
  int front() const { return cpus_.front(); }
  int back() const { return cpus_.back(); }
  auto begin() const { return cpus_.begin(); }
  auto end() const { return cpus_.end(); }

  CpuSet operator|(const CpuSet& other) const;
  CpuSet operator&(const CpuSet& other) const;
  CpuSet operator-(const CpuSet& other) const;
  bool operator==(const CpuSet&) const = default;

 private:
  std::vector<int> cpus_;
};

}  // namespace pmucheck
