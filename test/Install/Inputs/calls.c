// Calls a model well and badly, and prints what each call gave.

#include "model.h"
#include <stdio.h>

static const float x[] = {1, 2};

static void *provideResult(void *user, int64_t index, const int64_t *shape,
                           int64_t rank, int64_t bytes) {
  return user;
}

static void print(const char *name, FmtCall call) {
  float y[2] = {0};
  call.user = y;
  const char *error = fmtRun(&model_model, &call);
  if (error)
    printf("%s: %s\n", name, error);
  else
    printf("%s: %g %g\n", name, y[0], y[1]);
}

static void pass(const char *name, const float *data, const int64_t *shape) {
  FmtArgument arguments[] = {{x, NULL}, {x, NULL}, {data, shape}};
  print(name,
        (FmtCall){.arguments = arguments, .allocateResult = provideResult});
}

int main(void) {
  pass("fits", x, (int64_t[]){1, 2});
  pass("listed shape", x, model_info.arguments[2].shape);
  pass("no shape", x, NULL);
  pass("other shape", x, (int64_t[]){2, 1});
  pass("no data", NULL, (int64_t[]){1, 2});
  pass("empty", NULL, (int64_t[]){0, 2});
  print("no arguments", (FmtCall){.allocateResult = provideResult});
  print("no allocator", (FmtCall){0});
  return 0;
}
