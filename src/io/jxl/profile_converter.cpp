#include "io/jxl/profile_converter.hpp"

#include <array>
#include <new>

#include <lcms2.h>

namespace pxcmp::io::jxl {
namespace {

using owned_profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;

owned_profile linear_srgb(int channels) {
  constexpr cmsCIExyY white{0.3127, 0.3290, 1};
  constexpr cmsCIExyYTRIPLE primaries{{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
  std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> const line{cmsBuildGamma(nullptr, 1),
                                                                        cmsFreeToneCurve};
  if (!line) throw std::bad_alloc{};
  std::array const curves{line.get(), line.get(), line.get()};
  owned_profile profile{channels == 1 ? cmsCreateGrayProfile(&white, line.get())
                                      : cmsCreateRGBProfile(&white, &primaries, curves.data()),
                        cmsCloseProfile};
  if (!profile) throw std::bad_alloc{};
  return profile;
}

}  // namespace

std::optional<profile_converter> profile_converter::to(std::string const& profile, int channels) {
  owned_profile const target{cmsOpenProfileFromMem(profile.data(), profile.size()),
                             cmsCloseProfile};
  if (!target) return std::nullopt;
  auto const format = channels == 1 ? TYPE_GRAY_FLT : TYPE_RGB_FLT;
  auto* const transform = cmsCreateTransform(linear_srgb(channels).get(), format, target.get(),
                                             format, INTENT_RELATIVE_COLORIMETRIC, 0);
  if (transform == nullptr) return std::nullopt;
  profile_converter converter;
  converter.transform_ = {transform, cmsDeleteTransform};
  return converter;
}

void profile_converter::convert(float* pixels, std::int64_t count) const {
  cmsDoTransform(transform_.get(), pixels, pixels, count);
}

}  // namespace pxcmp::io::jxl
