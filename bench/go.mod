module navwatch/bench

go 1.26.0
