#include "io/ffmpeg/log_router.hpp"

#include <array>
#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

#include "core/module.hpp"
#include "io/ffmpeg/handles.hpp"

namespace pxcmp::io::ffmpeg {
namespace {

thread_local log_sink* thread_sink = nullptr;

log_router& the_router();

class router final : public log_router {
 public:
  router() { listen(av_log_set_callback); }

  void listen(callback_setter& set_callback) override {
    set_callback([](void* context, int level, char const* format, va_list arguments) {
      static_cast<router&>(the_router()).route(context, level, format, arguments);
    });
  }

  void add(log_sink& sink) override {
    std::scoped_lock const lock{mutex_};
    sinks_.insert(&sink);
  }
  void remove(log_sink& sink) override {
    std::scoped_lock const lock{mutex_};
    sinks_.erase(&sink);
  }
  log_sink* exchange_thread_sink(log_sink* sink) override {
    return std::exchange(thread_sink, sink);
  }

 private:
  void route(void* context, int level_and_colour, char const* format, va_list arguments) {
    // A frame with parts missing is only mentioned, and its flag gets lost between threads.
    bool const is_damage = std::string_view{format}.starts_with("concealing ");
    int const level = is_damage ? AV_LOG_ERROR : level_and_colour & 0xff;
    if (level > AV_LOG_WARNING) return;
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);

    auto* sink = thread_sink;
    std::scoped_lock const lock{mutex_};
    if (context != nullptr && *static_cast<AVClass const**>(context) == avcodec_get_class()) {
      // Other users of FFmpeg in this process put their own things in `opaque`.
      auto* const claimed = static_cast<log_sink*>(static_cast<AVCodecContext*>(context)->opaque);
      if (sinks_.contains(claimed)) sink = claimed;
    }
    if (sink != nullptr) sink->record(level, text.data());
  }

  std::mutex mutex_;
  std::set<log_sink*> sinks_;
};

log_router& the_router() {
  // Never destroyed: decoder threads may log while the process exits.
  static auto* const instance = new router;
  return *instance;
}

}  // namespace
}  // namespace pxcmp::io::ffmpeg

PXCMP_MODULE_ENTRY(pxcmp::io::ffmpeg::the_router)
