#include "actor/render/canvas.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "common/file.h"

// From EGL's specification, so that building needs none of its headers.
enum {
  EGL_PBUFFER_BIT = 0x1,
  EGL_OPENGL_BIT = 0x8,
  EGL_SURFACE_TYPE = 0x3033,
  EGL_NONE = 0x3038,
  EGL_RENDERABLE_TYPE = 0x3040,
  EGL_OPENGL_API = 0x30A2,
  EGL_PLATFORM_SURFACELESS_MESA = 0x31DD,
};

#define EGL(result, name, ...) ((result (*)(__VA_ARGS__))dlsym(library, #name))

static bool make_context(void *library) {
  if (!dlsym(library, "eglGetPlatformDisplay")) return false;
  void *display = EGL(void *, eglGetPlatformDisplay, unsigned, void *, void *)(
      EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  const int wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                        EGL_NONE};
  void *config = NULL;
  if (!display || !EGL(unsigned, eglInitialize, void *, int *, int *)(display, NULL, NULL) ||
      !EGL(unsigned, eglChooseConfig, void *, const int *, void **, int, int *)(
          display, wanted, &config, 1, &(int){}) ||
      !EGL(unsigned, eglBindAPI, unsigned)(EGL_OPENGL_API))
    return false;
  void *context =
      EGL(void *, eglCreateContext, void *, void *, void *, void *)(display, config, NULL, NULL);
  return context && EGL(unsigned, eglMakeCurrent, void *, void *, void *, void *)(display, NULL,
                                                                                  NULL, context);
}

bool hmp_canvas_open(const char *tools, hmp_error *error) {
  if (tools)
    setenv("__EGL_VENDOR_LIBRARY_DIRS", hmp_path_in(tools, "share/glvnd/egl_vendor.d").text, false);
  setenv("EGL_LOG_LEVEL", "fatal", false);  // it warns of each GPU driver that it passes over
  void *library = dlopen(tools ? hmp_path_in(tools, "lib/libEGL.so.1").text : "libEGL.so.1",
                         RTLD_NOW | RTLD_GLOBAL);
  if (!library) return HMP_FAIL(error, "%s", dlerror());
  return make_context(library) || HMP_FAIL(error, "EGL has no driver that works without a display");
}
