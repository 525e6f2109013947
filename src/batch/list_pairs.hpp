#pragma once

#include "batch/pair_source.hpp"
#include "batch/record_reader.hpp"
#include "pxcmp/batch.hpp"

namespace pxcmp::batch {

/// The pairs in a list. Whatever should be a pair and is not becomes a job with an error.
class list_pairs final : public pair_source {
 public:
  list_pairs(std::string const& list, list_format format, interruption const* interrupt);

  [[nodiscard]] std::string const& name() const { return records_.name(); }

  std::optional<job> take() override;
  bool wait() override { return records_.fill(); }
  void cancel() override { records_.cancel(); }

 private:
  std::optional<std::string_view> take_record();
  std::optional<job> take_line();
  std::optional<job> take_two_names();
  [[nodiscard]] job refusal(std::string_view text, std::string_view cause) const;

  record_reader records_;
  list_format format_;
  std::int64_t records_taken_ = 0;
  /// With NULs, the name whose partner has yet to arrive.
  std::optional<std::string> first_name_;
};

}  // namespace pxcmp::batch
