#pragma once

#include <map>
#include <memory>
#include <typeindex>

namespace pmucheck {

/// What a probe has opened on one CPU and takes along to the next. An event follows its thread, and opening,
/// mapping and closing it cost more than a brief look does.
class Equipment {
 public:
  /// What `make` returns. Each call site runs its `make` once, until the next clear().
  template <typename Make>
  auto& get(const Make& make) {
    using Item = decltype(make());
    std::shared_ptr<void>& item = items_[typeid(Make)];
    // make_shared would need an item that can be moved.
    if (!item) item = std::shared_ptr<Item>(new Item(make()));
    return *static_cast<Item*>(item.get());
  }

  void clear() { items_.clear(); }

 private:
  std::map<std::type_index, std::shared_ptr<void>> items_;
};

}  // namespace pmucheck
