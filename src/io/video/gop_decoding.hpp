// The GOPs of H.264 and HEVC, and what their decoders share.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/gops.hpp"
#include "io/video/nal_units.hpp"
#include "io/video/stream_decoder.hpp"

namespace pxcmp::io::video {

/// What holds for all GOPs of a stream.
struct stream_coding {
  stream_facts stream;
  /// The parameter sets, with start codes.
  std::string parameter_sets;
  std::shared_ptr<AVPacket const> first_packet;
  frame_header header;
};

/// A packet that holds one whole frame.
struct coded_picture {
  std::shared_ptr<AVPacket const> packet;
  nal_kind kind = nal_kind::plain;
  /// The codec's own number for the order of showing.
  int order = 0;
  /// Otherwise an edit list hides it, or it is here only for others to refer to.
  bool is_shown = true;
  std::optional<double> time;
};

struct coded_gop final : gop {
  [[nodiscard]] bool equals(gop const& other) const override;

  std::shared_ptr<stream_coding const> coding;
  /// In the order of decoding.
  std::vector<coded_picture> pictures;
  /// Positions in `pictures`, in the order in which a decoder gives them.
  std::vector<std::size_t> output_order;
};

/// Feeds a GOP to a codec, and holds it to the frames that the packets promised.
class checked_decoder : public gop_decoder {
 public:
  void start(gop const& next) final;
  std::optional<frame> next() final;

 protected:
  /// Forgets all pictures.
  virtual void reset() = 0;
  /// `position` is the picture's in its GOP.
  virtual void send(AVPacket const& packet, std::size_t position) = 0;
  virtual void send_end() = 0;
  /// Nothing if the codec needs another packet, or is done. A codec that can tell checks that the
  /// frame came from the picture at `position`.
  [[nodiscard]] virtual std::optional<frame> receive(std::size_t position) = 0;

 private:
  coded_gop const* gop_ = nullptr;
  std::size_t sent_ = 0;
  std::size_t received_ = 0;
};

/// `coding` must outlive the decoder.
[[nodiscard]] std::unique_ptr<gop_decoder> make_cpu_decoder(stream_coding const& coding,
                                                            int threads);

/// Decodes a keyframe alone.
[[nodiscard]] handle<AVFrame> decode_keyframe(stream_decoder& decoder, AVPacket const& packet);

}  // namespace pxcmp::io::video
