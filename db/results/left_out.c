#include "db/results/left_out.h"

void left_out_free(LeftOut *left_out)
{
    g_free(left_out->at.file);
    g_free(left_out->function);
    g_free(left_out->lock);
    g_free(left_out->reason);
    g_free(left_out);
}

void results_leave_out_place(Results *results, const Finding *finding, const Step *place, const char *reason)
{
    if (!g_str_equal(finding->rule, EXIT_MAP_RULE))
        return;
    LeftOut *left_out = g_new(LeftOut, 1);
    *left_out = (LeftOut){location_copy(&place->at), g_strdup(place->function), g_strdup(finding->subject),
                          g_strdup(reason)};
    g_ptr_array_add(results->left_out, left_out);
}

void results_leave_out(Results *results, const Finding *finding, const char *reason)
{
    results_leave_out_place(results, finding, &(Step){.at = finding->at, .function = finding->function},
                            reason);
    for (guint i = 0; i < finding->other_places->len; i++)
        results_leave_out_place(results, finding, finding->other_places->pdata[i], reason);
}
