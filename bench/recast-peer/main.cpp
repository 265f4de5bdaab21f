#include <cstdio>
#include <stdexcept>
#include <string>

#include "commands.h"

static const char kUsage[] = R"(usage:
  recast-peer bake SCENE.obj [-o OUT.navmesh] [--obj OUT.obj] [--jobs N] [--only-tile X,Z]
      world units:    --voxel-size 0.2  --voxel-height 0.1  --tile-size 12.8
                      --height 1.8  --radius 0.4  --max-step 0.4  --max-edge 12
      degrees:        --max-slope 45
      voxel sizes:    --max-error 1.3  --detail-dist 6 (0: no height samples)
      voxel heights:  --detail-error 1
      voxel columns:  --min-region 64  --merge-region 400
      --partition watershed|monotone|layers
  recast-peer query MESH.navmesh [--time]      one query per line of stdin:
      nearest x y z [ex ey ez]
      height  x y z [ex ey ez]
      wall    x y z radius [ex ey ez]
      move    x y z x y z [ex ey ez]
      path    x y z x y z [ex ey ez]
      raycast x y z x y z [ex ey ez]
  recast-peer audit MESH.navmesh               counts the defects of a navmesh that Detour has loaded
  recast-peer crowd MESH.navmesh [--steps N]   walks an agent for each line of stdin: x y z x y z
  recast-peer obstacles SCENE.obj [--moves 10] times DetourTileCache, with bake's settings and a point a line on stdin
)";

int main(int argc, char** argv) {
    const std::string command = argc > 1 ? argv[1] : "";
    if (command == "--help" || command == "-h" || command == "help") {
        std::fputs(kUsage, stdout);
        return 0;
    }
    if (command != "bake" && command != "query" && command != "audit" && command != "crowd" && command != "obstacles") {
        std::fputs(kUsage, stderr);
        return 2;
    }
    try {
        Arguments args(argc - 2, argv + 2);
        if (command == "bake") runBake(args);
        if (command == "query") runQuery(args);
        if (command == "audit") runAudit(args);
        if (command == "crowd") runCrowd(args);
        if (command == "obstacles") runObstacles(args);
        if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to stdout");
    } catch (const std::exception& error) {
        std::fprintf(stderr, "recast-peer %s: %s\n", command.c_str(), error.what());
        return 1;
    }
    return 0;
}
