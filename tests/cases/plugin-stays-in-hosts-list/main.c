#include "host.h"
#include <dlfcn.h>
#include <stdlib.h>

static struct codec *codecs;

void codec_add(struct codec *codec) {
  codec->next = codecs;
  codecs = codec;
}

void codec_remove(struct codec *codec) {
  for (struct codec **at = &codecs; *at; at = &(*at)->next)
    if (*at == codec) {
      *at = codec->next;
      return;
    }
}

int main(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin)
    return 1;
  dlclose(plugin);
  for (struct codec *codec = codecs; codec; codec = codec->next)
    codec->probe("song");
  return 0;
}
