#pragma once

#include <list>
#include <mutex>
#include <utility>

namespace pxcmp {

/// Things that are costly to make, such as buffers and decoders, which jobs on any thread borrow in
/// turn. There are never more than were borrowed at once. It must outlive its loans.
template <class Thing>
class spares {
 public:
  /// Gives the thing back when it is destroyed.
  class loan {
   public:
    loan(spares& lender, std::list<Thing> held) : lender_{lender}, held_{std::move(held)} {}
    loan(loan&&) noexcept = default;
    ~loan() {
      if (held_.empty()) return;
      std::scoped_lock const lock{lender_.mutex_};
      lender_.things_.splice(lender_.things_.begin(), held_);
    }

    Thing& operator*() { return held_.front(); }
    Thing* operator->() { return &held_.front(); }

   private:
    spares& lender_;
    std::list<Thing> held_;
  };

  /// The latest to come back, which may still be in the cache; or else one made from `arguments`.
  template <class... Arguments>
  [[nodiscard]] loan borrow(Arguments&&... arguments) {
    auto one = take();
    if (one.empty()) one.emplace_back(std::forward<Arguments>(arguments)...);
    return {*this, std::move(one)};
  }

  template <class... Arguments>
  void add(Arguments&&... arguments) {
    std::list<Thing> one;
    one.emplace_back(std::forward<Arguments>(arguments)...);
    loan const given_back{*this, std::move(one)};
  }

  /// Removes one for good, if there is any.
  std::list<Thing> take() {
    std::list<Thing> one;
    std::scoped_lock const lock{mutex_};
    if (!things_.empty()) one.splice(one.end(), things_, things_.begin());
    return one;
  }

 private:
  std::mutex mutex_;
  std::list<Thing> things_;
};

}  // namespace pxcmp
