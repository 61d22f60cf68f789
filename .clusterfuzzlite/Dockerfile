FROM gcr.io/oss-fuzz-base/base-builder-rust
# The image's own toolchain may be older than the workspace needs.
RUN rustup toolchain install nightly --profile minimal --component rust-src
ENV RUSTUP_TOOLCHAIN=nightly
COPY . $SRC/hlslsmith
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/hlslsmith
