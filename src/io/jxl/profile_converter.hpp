#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace pxcmp::io::jxl {

/// libjxl decodes a lossy image that has an ICC profile to linear sRGB. This takes it back to the
/// profile's own samples, which are what was encoded.
class profile_converter {
 public:
  /// Nothing if the profile cannot be converted to. `channels` is 1 or 3.
  [[nodiscard]] static std::optional<profile_converter> to(std::string const& profile,
                                                           int channels);

  /// Converts interleaved pixels where they are. Threads may share the converter.
  void convert(float* pixels, std::int64_t count) const;

 private:
  std::shared_ptr<void> transform_;
};

}  // namespace pxcmp::io::jxl
