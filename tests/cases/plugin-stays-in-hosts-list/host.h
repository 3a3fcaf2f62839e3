struct codec {
  const char *name;
  int (*probe)(const char *file);
  struct codec *next;
};

void codec_add(struct codec *codec);
void codec_remove(struct codec *codec);
