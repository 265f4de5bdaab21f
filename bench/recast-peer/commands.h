// The subcommands. Each prints JSON on stdout and throws on failure.
#pragma once

#include "arguments.h"

void runBake(Arguments& args);
void runQuery(Arguments& args);
void runAudit(Arguments& args);
void runCrowd(Arguments& args);
void runObstacles(Arguments& args);
