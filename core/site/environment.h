/* environment.h: applying a site's modules, variables and library paths. */
#pragma once
#include "suite/site_file.h"

/* Changes netsuite's own environment, so that every probe, build and launch inherits the site's.
 * If names is not NULL it gets the variables that the tasks need; the caller frees them with g_strfreev(). */
gboolean ns_site_activate(const NsSiteFile *site, char ***names, GError **error);
