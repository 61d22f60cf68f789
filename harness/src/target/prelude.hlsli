// The intrinsics with exact results that Clang has builtins for. prelude.rs picks the lines that a shader needs, and adds
// the names of types.

// Each of these calls `F(name, builtin, T, N)` for scalar types T, where `N(T)` is the scalar itself or a vector of it.
#define _1(T) T
#define _2(T) vector<T, 2>
#define _3(T) vector<T, 3>
#define _4(T) vector<T, 4>
#define _WIDTHS(F, f, b, T) F(f, b, T, _1) F(f, b, T, _2) F(f, b, T, _3) F(f, b, T, _4)
#define _SIGNED(F, f, b) _WIDTHS(F, f, b, int16_t) _WIDTHS(F, f, b, int) _WIDTHS(F, f, b, int64_t)
#define _UNSIGNED(F, f, b) _WIDTHS(F, f, b, uint16_t) _WIDTHS(F, f, b, uint) _WIDTHS(F, f, b, uint64_t)
#define _SINGLE(F, f, b) _WIDTHS(F, f, b, half) _WIDTHS(F, f, b, float)
#define _FLOATS(F, f, b) _SINGLE(F, f, b) _WIDTHS(F, f, b, double)
#define _NUMBERS(F, f, b) _SIGNED(F, f, b) _UNSIGNED(F, f, b) _FLOATS(F, f, b)

#define _IS(b) __attribute__((clang_builtin_alias(__builtin_##b)))
#define _UNARY(f, b, T, N) _IS(b) N(T) f(N(T));
#define _BINARY(f, b, T, N) _IS(b) N(T) f(N(T), N(T));
#define _TERNARY(f, b, T, N) _IS(b) N(T) f(N(T), N(T), N(T));
#define _TO_BOOL(f, b, T, N) _IS(b) bool f(N(T));
#define _TO_BOOLS(f, b, T, N) _IS(b) N(bool) f(N(T));
#define _TO_INTS(f, b, T, N) _IS(b) N(int) f(N(T));
#define _TO_UINTS(f, b, T, N) _IS(b) N(uint) f(N(T));
#define _TO_SCALAR(f, b, T, N) _IS(b) T f(N(T), N(T));
#define _SAME(f, b, T, N) inline N(T) f(N(T) v) { return v; }
#define _COUNT(f, b, T, N) inline N(uint) f(N(T) v) { return (N(uint))__builtin_##b(v); }
#define _BITS_AS(f, To, T, N) inline N(To) f(N(T) v) { return __builtin_bit_cast(N(To), v); }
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
_WORDS(asint, int) // for asint
_WORDS(asuint, uint) // for asuint
_WORDS(asfloat, float) // for asfloat
_IS(hlsl_crossf32) float3 cross(float3, float3); // for cross
_IS(hlsl_resource_nonuniformindex) uint NonUniformResourceIndex(uint); // for NonUniformResourceIndex

template <typename T> _IS(hlsl_select) T select(bool, T, T); // for select
#define _SELECT(N, A, B) template <typename T> _IS(hlsl_select) vector<T, N> select(vector<bool, N>, A, B); // for select
#define _V(N) vector<T, N> // for select
#define _SELECTS(N) _SELECT(N, _V(N), _V(N)) _SELECT(N, _V(N), T) _SELECT(N, T, _V(N)) // for select
_SELECTS(2) _SELECTS(3) _SELECTS(4) // for select
template <typename T, int R, int C> _IS(hlsl_transpose) matrix<T, C, R> transpose(matrix<T, R, C>); // for transpose
template <typename T, int R, int C> _IS(hlsl_mul) vector<T, C> mul(vector<T, R>, matrix<T, R, C>); // for mul
template <typename T, int R, int C> _IS(hlsl_mul) vector<T, R> mul(matrix<T, R, C>, vector<T, C>); // for mul
template <typename T, int R, int K, int C> _IS(hlsl_mul) matrix<T, R, C> mul(matrix<T, R, K>, matrix<T, K, C>); // for mul

#define _BARRIER(f, b) __attribute__((convergent)) _IS(hlsl_##b##_memory_barrier) void f##MemoryBarrier(); __attribute__((convergent)) _IS(hlsl_##b##_memory_barrier_with_group_sync) void f##MemoryBarrierWithGroupSync();
_BARRIER(Group, group) _BARRIER(Device, device) _BARRIER(All, all) // for MemoryBarrier
