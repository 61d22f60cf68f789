// A stand-in for hlsl.h, for builds of Clang that ship without it. It declares the vector and matrix types, and those
// intrinsics with exact results that Clang has builtins for. A line marked with some names is left out for a shader
// that has none of them.
#pragma clang system_header

typedef unsigned int uint;
typedef unsigned int dword;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef float float32_t;
typedef double float64_t;

#define _ROWS(T, R) \
  typedef vector<T, R> T##R; \
  typedef matrix<T, R, 1> T##R##x1; typedef matrix<T, R, 2> T##R##x2; \
  typedef matrix<T, R, 3> T##R##x3; typedef matrix<T, R, 4> T##R##x4;
#define _SHAPES(T) _ROWS(T, 1) _ROWS(T, 2) _ROWS(T, 3) _ROWS(T, 4)
_SHAPES(bool) _SHAPES(int) _SHAPES(uint) _SHAPES(half) _SHAPES(float) _SHAPES(double)
_SHAPES(int32_t) _SHAPES(uint32_t) _SHAPES(int64_t) _SHAPES(uint64_t) _SHAPES(float32_t) _SHAPES(float64_t)

// Each of these calls `F(name, builtin, T, N)` for scalar types T, with N empty for the scalar itself or else 2 to 4.
#define _WIDTHS(F, f, b, T) F(f, b, T, ) F(f, b, T, 2) F(f, b, T, 3) F(f, b, T, 4)
#ifdef __HLSL_ENABLE_16_BIT
typedef short int16_t;
typedef unsigned short uint16_t;
typedef half float16_t;
_SHAPES(int16_t) _SHAPES(uint16_t) _SHAPES(float16_t)
#define _NARROW(F, f, b, T) _WIDTHS(F, f, b, T)
#else
#define _NARROW(F, f, b, T)
#endif
#define _SIGNED(F, f, b) _NARROW(F, f, b, int16_t) _WIDTHS(F, f, b, int) _WIDTHS(F, f, b, int64_t)
#define _UNSIGNED(F, f, b) _NARROW(F, f, b, uint16_t) _WIDTHS(F, f, b, uint) _WIDTHS(F, f, b, uint64_t)
#define _SINGLE(F, f, b) _WIDTHS(F, f, b, half) _WIDTHS(F, f, b, float)
#define _FLOATS(F, f, b) _SINGLE(F, f, b) _WIDTHS(F, f, b, double)
#define _NUMBERS(F, f, b) _SIGNED(F, f, b) _UNSIGNED(F, f, b) _FLOATS(F, f, b)

#define _IS(b) __attribute__((clang_builtin_alias(__builtin_##b)))
#define _UNARY(f, b, T, N) _IS(b) T##N f(T##N);
#define _BINARY(f, b, T, N) _IS(b) T##N f(T##N, T##N);
#define _TERNARY(f, b, T, N) _IS(b) T##N f(T##N, T##N, T##N);
#define _TO_BOOL(f, b, T, N) _IS(b) bool f(T##N);
#define _TO_BOOLS(f, b, T, N) _IS(b) bool##N f(T##N);
#define _TO_INTS(f, b, T, N) _IS(b) int##N f(T##N);
#define _TO_UINTS(f, b, T, N) _IS(b) uint##N f(T##N);
#define _TO_SCALAR(f, b, T, N) _IS(b) T f(T##N, T##N);
#define _SAME(f, b, T, N) inline T##N f(T##N v) { return v; }
#define _COUNT(f, b, T, N) inline uint##N f(T##N v) { return (uint##N)__builtin_##b(v); }
#define _BITS_AS(f, To, T, N) inline To##N f(T##N v) { return __builtin_bit_cast(To##N, v); }
#define _WORDS(f, To) _WIDTHS(_BITS_AS, f, To, int) _WIDTHS(_BITS_AS, f, To, uint) _WIDTHS(_BITS_AS, f, To, float)

_SIGNED(_UNARY, abs, elementwise_abs) _FLOATS(_UNARY, abs, elementwise_abs) _UNSIGNED(_SAME, abs, ) // for abs
_NUMBERS(_BINARY, min, elementwise_min) // for min
_NUMBERS(_BINARY, max, elementwise_max) // for max
_NUMBERS(_TERNARY, clamp, hlsl_elementwise_clamp) // for clamp
_NUMBERS(_TERNARY, mad, hlsl_mad) // for mad
_NUMBERS(_TO_INTS, sign, hlsl_elementwise_sign) // for sign
_SIGNED(_TO_SCALAR, dot, hlsl_dot) _UNSIGNED(_TO_SCALAR, dot, hlsl_dot) _SINGLE(_TO_SCALAR, dot, hlsl_dot) // for dot
_NUMBERS(_TO_BOOL, all, hlsl_all) _WIDTHS(_TO_BOOL, all, hlsl_all, bool) // for all
_NUMBERS(_TO_BOOL, any, hlsl_any) _WIDTHS(_TO_BOOL, any, hlsl_any, bool) // for any
_WIDTHS(_BINARY, and, hlsl_and, bool) // for and
_WIDTHS(_BINARY, or, hlsl_or, bool) // for or
_SINGLE(_UNARY, floor, elementwise_floor) // for floor
_SINGLE(_UNARY, ceil, elementwise_ceil) // for ceil
_SINGLE(_UNARY, trunc, elementwise_trunc) // for trunc
_SINGLE(_UNARY, round, elementwise_roundeven) // for round
_SINGLE(_UNARY, frac, hlsl_elementwise_frac) // for frac
_FLOATS(_UNARY, saturate, hlsl_elementwise_saturate) // for saturate
_SINGLE(_BINARY, step, hlsl_step) // for step
_SINGLE(_TERNARY, lerp, hlsl_lerp) // for lerp
_WIDTHS(_TERNARY, fma, elementwise_fma, double) // for fma
_SINGLE(_TO_BOOLS, isinf, hlsl_elementwise_isinf) // for isinf
_SINGLE(_TO_BOOLS, isnan, hlsl_elementwise_isnan) // for isnan
_UNSIGNED(_UNARY, reversebits, elementwise_bitreverse) // for reversebits
_SIGNED(_COUNT, countbits, elementwise_popcount) _UNSIGNED(_COUNT, countbits, elementwise_popcount) // for countbits
_SIGNED(_TO_UINTS, firstbitlow, hlsl_elementwise_firstbitlow) _UNSIGNED(_TO_UINTS, firstbitlow, hlsl_elementwise_firstbitlow) // for firstbitlow
_SIGNED(_TO_UINTS, firstbithigh, hlsl_elementwise_firstbithigh) _UNSIGNED(_TO_UINTS, firstbithigh, hlsl_elementwise_firstbithigh) // for firstbithigh
_WORDS(asint, int) _WORDS(asuint, uint) _WORDS(asfloat, float) // for asint asuint asfloat
_IS(hlsl_crossf32) float3 cross(float3, float3); // for cross
_IS(hlsl_resource_nonuniformindex) uint NonUniformResourceIndex(uint); // for NonUniformResourceIndex

template <typename T> _IS(hlsl_select) T select(bool, T, T); // for select
#define _SELECT(N, A, B) template <typename T> _IS(hlsl_select) vector<T, N> select(bool##N, A, B); // for select
#define _V(N) vector<T, N> // for select
#define _SELECTS(N) _SELECT(N, _V(N), _V(N)) _SELECT(N, _V(N), T) _SELECT(N, T, _V(N)) // for select
_SELECTS(2) _SELECTS(3) _SELECTS(4) // for select
template <typename T, int R, int C> _IS(hlsl_transpose) matrix<T, C, R> transpose(matrix<T, R, C>); // for transpose
template <typename T, int R, int C> _IS(hlsl_mul) vector<T, C> mul(vector<T, R>, matrix<T, R, C>); // for mul
template <typename T, int R, int C> _IS(hlsl_mul) vector<T, R> mul(matrix<T, R, C>, vector<T, C>); // for mul
template <typename T, int R, int K, int C> _IS(hlsl_mul) matrix<T, R, C> mul(matrix<T, R, K>, matrix<T, K, C>); // for mul

#define _BARRIER(f, b) \
  __attribute__((convergent)) _IS(hlsl_##b##_memory_barrier) void f##MemoryBarrier(); \
  __attribute__((convergent)) _IS(hlsl_##b##_memory_barrier_with_group_sync) void f##MemoryBarrierWithGroupSync();
_BARRIER(Group, group) _BARRIER(Device, device) _BARRIER(All, all) // for MemoryBarrier
