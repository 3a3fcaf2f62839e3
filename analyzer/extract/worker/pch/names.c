#include "analyzer/extract/worker/pch/names.h"

#include "analyzer/index/protocol.h"

#define ARRAYS_OF(names)                                                                                     \
    {                                                                                                        \
        (names)->segments, (names)->pieces, (names)->scopes, (names)->offers, (names)->asks,                 \
            (names)->directives, (names)->latents, (names)->kinships                                         \
    }

static GArray *array_of(gsize size)
{
    return g_array_sized_new(false, false, (guint)size, 1);
}

Names *names_new(void)
{
    Names *names = g_new(Names, 1);
    *names = (Names){array_of(sizeof(Segment)), array_of(sizeof(Piece)),  array_of(sizeof(Namespace)),
                     array_of(sizeof(Offer)),   array_of(sizeof(Ask)),    array_of(sizeof(Directive)),
                     array_of(sizeof(Latent)),  array_of(sizeof(guint64))};
    return names;
}

void names_free(Names *names)
{
    GArray *arrays[] = ARRAYS_OF(names);
    for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(names);
}

void names_put(const Names *names, GByteArray *bytes)
{
    GArray *arrays[] = ARRAYS_OF(names);
    for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
        put_block(bytes, arrays[i]->data, (gsize)arrays[i]->len * g_array_get_element_size(arrays[i]));
}

void names_read(Names *names, Reader *reader)
{
    GArray *arrays[] = ARRAYS_OF(names);
    for (guint i = 0; i < G_N_ELEMENTS(arrays); i++) {
        gsize size = 0;
        const void *data = read_block(reader, &size);
        g_array_append_vals(arrays[i], data, (guint)(size / g_array_get_element_size(arrays[i])));
    }
}

static int compare_offers(const void *a, const void *b)
{
    const Offer *left = a;
    const Offer *right = b;
    if (left->name != right->name)
        return left->name < right->name ? -1 : 1;
    return (left->entity > right->entity) - (left->entity < right->entity);
}

void names_sort(Names *names)
{
    g_array_sort(names->offers, compare_offers);
    hashes_sort(names->kinships);
}
