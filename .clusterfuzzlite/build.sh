#!/usr/bin/env bash
# Builds the fuzz targets into $OUT, with their seeds. `external` is left out: the image has no compiler for it.
set -euo pipefail

for target in differential front_end reducer spirv; do
  cargo fuzz build --release --debug-assertions "$target"
  cp "fuzz/target/x86_64-unknown-linux-gnu/release/$target" "$OUT/"
  zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" "fuzz/corpus/$target"/*
done
cp fuzz/hlsl.dict "$OUT/front_end.dict"
