#include "model/trend.h"

static void trend_clear(gpointer data)
{
    g_array_unref(((NsTrend *)data)->points);
}

GArray *ns_trends_new(void)
{
    GArray *trends = g_array_new(FALSE, FALSE, sizeof(NsTrend));

    g_array_set_clear_func(trends, trend_clear);
    return trends;
}
