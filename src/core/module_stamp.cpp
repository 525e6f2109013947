// Compiled into every module, so that the loader can tell which one it is and whether it fits.

extern "C" {

extern char const pxcmp_build_id[];

[[gnu::visibility("default")]] char const* pxcmp_module_kind() { return PXCMP_MODULE_KIND; }
[[gnu::visibility("default")]] char const* pxcmp_module_build() { return pxcmp_build_id; }
}
