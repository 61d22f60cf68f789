//! What the front end accepts at most. Each limit is far above real use; past one, the refusal names it.

/// Bytes in one source file.
pub const FILE_BYTES: usize = 16 << 20;
/// Files open at once through `#include`.
pub const INCLUDE_DEPTH: usize = 64;
/// Tokens that macro expansion and `#include` may produce in all.
pub const EXPANDED_TOKENS: usize = 4 << 20;
/// Tokens that macros may pass to each other on the way. Boost.Preprocessor passes far more than it leaves.
pub const HANDLED_TOKENS: usize = 64 << 20;
/// Depth of the syntax tree (expressions, statements, types and namespaces together).
pub const NESTING: usize = 2048;
/// Template instantiations and calls inside one another.
pub const CALL_DEPTH: usize = 256;
/// Expressions, statements and members that templates and the specialisation of methods may expand to.
pub const EXPANDED_NODES: usize = 2 << 20;
/// Scalars in one type.
pub const TYPE_SCALARS: u32 = 1 << 20;
/// Arrays, structs and pointers inside one another.
pub const TYPE_DEPTH: usize = 128;
/// Bytes in an offset that is given by `[[vk::offset]]` or `packoffset`.
pub const MEMBER_OFFSET: u32 = 1 << 16;
/// Resources in one global struct, or in one array of descriptors that is used as a value.
pub const STRUCT_RESOURCES: u32 = 1024;
/// Threads in one workgroup.
pub const GROUP_THREADS: u32 = 1024;

/// Stack that a thread needs to take any program within these limits through the pipeline.
pub const STACK_BYTES: usize = 256 << 20;

/// Lanes in one wave.
pub const WAVE_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];
/// Overloads that are weighed, over all calls and declarations.
pub const WEIGHED_OVERLOADS: usize = 64 << 20;
