//! The `SV_` semantics: where each may stand, and what it is in Vulkan.

use spirv::BuiltIn::{self, *};

use self::Point::*;
use crate::features::Feature;
use crate::stage::Stage;
use crate::types::{Scalar, Shape};

/// A place in the pipeline where data enters or leaves a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// Of a compute, mesh or amplification shader.
    GroupIn,
    VertexIn,
    VertexOut,
    HullIn,
    HullPointIn,
    HullPointOut,
    /// Of the patch-constant function, as is the next.
    PatchIn,
    PatchOut,
    DomainIn,
    DomainPointIn,
    DomainOut,
    GeometryIn,
    GeometryPointIn,
    GeometryOut,
    MeshVertexOut,
    MeshPrimitiveOut,
    PixelIn,
    PixelOut,
}

impl Point {
    pub fn is_input(self) -> bool {
        !matches!(
            self,
            VertexOut | HullPointOut | PatchOut | DomainOut | GeometryOut | MeshVertexOut | MeshPrimitiveOut | PixelOut
        )
    }

    /// Whether data with a semantic of the user's own may stand there.
    pub fn takes_any_semantic(self) -> bool {
        !matches!(self, GroupIn | HullIn | PatchIn | GeometryIn | PixelOut)
    }

    /// The points of the parameters and the result that are nothing special.
    pub fn plain(stage: Stage) -> [Option<Point>; 2] {
        match stage {
            Stage::Compute | Stage::Mesh | Stage::Amplification => [Some(GroupIn), None],
            Stage::Vertex => [Some(VertexIn), Some(VertexOut)],
            Stage::Hull => [Some(HullIn), Some(HullPointOut)],
            Stage::Domain => [Some(DomainIn), Some(DomainOut)],
            Stage::Geometry => [Some(GeometryIn), None],
            Stage::Pixel => [Some(PixelIn), Some(PixelOut)],
            _ => [None, None],
        }
    }
}

/// One meaning of a semantic. Some have another at other points.
pub struct Semantic {
    pub name: &'static str,
    /// `None` where it is data like any other, with a location.
    pub builtin: Option<BuiltIn>,
    pub points: &'static [Point],
    /// Types that it may have, the usual one first.
    pub types: &'static [&'static str],
    pub feature: Feature,
}

const fn run(
    name: &'static str,
    builtin: BuiltIn,
    points: &'static [Point],
    types: &'static [&'static str],
) -> Semantic {
    Semantic { name, builtin: Some(builtin), points, types, feature: Feature::SystemValue }
}

const fn other(
    name: &'static str,
    builtin: BuiltIn,
    points: &'static [Point],
    types: &'static [&'static str],
) -> Semantic {
    Semantic { feature: Feature::OtherSystemValue, ..run(name, builtin, points, types) }
}

const fn data(name: &'static str, points: &'static [Point], types: &'static [&'static str]) -> Semantic {
    Semantic { name, builtin: None, points, types, feature: Feature::SystemValue }
}

const INDEX: &[&str] = &["uint", "int"];
const THREAD: &[&str] = &["uint3", "uint2", "uint", "int3", "int2", "int"];
const DISTANCES: &[&str] = &["float", "float2", "float3", "float4"];
const VERTICES: &[Point] =
    &[VertexOut, HullPointIn, HullPointOut, DomainPointIn, DomainOut, GeometryPointIn, GeometryOut, MeshVertexOut];
const LAYERED: &[Point] = &[VertexOut, DomainOut, GeometryOut, MeshPrimitiveOut, PixelIn];
const BEFORE_LAYERS: &[Point] =
    &[VertexIn, HullPointIn, HullPointOut, PatchOut, DomainIn, DomainPointIn, GeometryPointIn];
const AFTER_VERTEX: &[Point] =
    &[VertexOut, HullPointIn, HullPointOut, DomainPointIn, DomainOut, GeometryPointIn, GeometryOut, PixelIn];

pub const SEMANTICS: &[Semantic] = &[
    run("SV_DispatchThreadID", GlobalInvocationId, &[GroupIn], THREAD),
    run("SV_GroupID", WorkgroupId, &[GroupIn], THREAD),
    run("SV_GroupThreadID", LocalInvocationId, &[GroupIn], THREAD),
    run("SV_GroupIndex", LocalInvocationIndex, &[GroupIn], INDEX),
    run("SV_VertexID", VertexIndex, &[VertexIn], INDEX),
    run("SV_InstanceID", InstanceIndex, &[VertexIn], INDEX),
    data("SV_InstanceID", AFTER_VERTEX, INDEX),
    other("SV_StartVertexLocation", BaseVertex, &[VertexIn], &["int"]),
    other("SV_StartInstanceLocation", BaseInstance, &[VertexIn], &["uint"]),
    run("SV_Position", Position, VERTICES, &["float4"]),
    run("SV_Position", FragCoord, &[PixelIn], &["float4"]),
    data("SV_Position", &[VertexIn, PatchOut, DomainIn], &["float4"]),
    Semantic { feature: Feature::ClipDistance, ..run("SV_ClipDistance", ClipDistance, VERTICES, DISTANCES) },
    Semantic { feature: Feature::ClipDistance, ..run("SV_ClipDistance", ClipDistance, &[PixelIn], DISTANCES) },
    Semantic { feature: Feature::ClipDistance, ..run("SV_CullDistance", CullDistance, VERTICES, DISTANCES) },
    Semantic { feature: Feature::ClipDistance, ..run("SV_CullDistance", CullDistance, &[PixelIn], DISTANCES) },
    data("SV_ClipDistance", &[VertexIn, PatchOut, DomainIn], DISTANCES),
    data("SV_CullDistance", &[VertexIn, PatchOut, DomainIn], DISTANCES),
    run("SV_RenderTargetArrayIndex", Layer, LAYERED, INDEX),
    run("SV_ViewportArrayIndex", ViewportIndex, LAYERED, INDEX),
    data("SV_RenderTargetArrayIndex", BEFORE_LAYERS, INDEX),
    data("SV_ViewportArrayIndex", BEFORE_LAYERS, INDEX),
    run(
        "SV_PrimitiveID",
        PrimitiveId,
        &[HullIn, PatchIn, DomainIn, GeometryIn, GeometryOut, MeshPrimitiveOut, PixelIn],
        INDEX,
    ),
    run("SV_ViewID", ViewIndex, &[VertexIn, HullIn, PatchIn, DomainIn, GeometryIn, PixelIn], &["uint"]),
    run("SV_OutputControlPointID", InvocationId, &[HullIn], INDEX),
    run("SV_GSInstanceID", InvocationId, &[GeometryIn], INDEX),
    run("SV_DomainLocation", TessCoord, &[DomainIn], &[]),
    run("SV_TessFactor", TessLevelOuter, &[PatchOut, DomainIn], &[]),
    run("SV_InsideTessFactor", TessLevelInner, &[PatchOut, DomainIn], &[]),
    run("SV_CullPrimitive", CullPrimitiveEXT, &[MeshPrimitiveOut], &["bool"]),
    other("SV_ShadingRate", PrimitiveShadingRateKHR, &[VertexOut, GeometryOut, MeshPrimitiveOut], &["uint"]),
    other("SV_ShadingRate", ShadingRateKHR, &[PixelIn], &["uint"]),
    run("SV_IsFrontFace", FrontFacing, &[PixelIn], &["bool", "uint"]),
    data("SV_IsFrontFace", &[GeometryOut], &["bool"]),
    run("SV_SampleIndex", SampleId, &[PixelIn], &["uint"]),
    run("SV_Coverage", SampleMask, &[PixelIn, PixelOut], &["uint"]),
    other("SV_InnerCoverage", FullyCoveredEXT, &[PixelIn], &["uint"]),
    other("SV_Barycentrics", BaryCoordKHR, &[PixelIn], &["float3"]),
    Semantic { feature: Feature::DepthOutput, ..run("SV_Depth", FragDepth, &[PixelOut], &["float"]) },
    other("SV_DepthGreaterEqual", FragDepth, &[PixelOut], &["float"]),
    other("SV_DepthLessEqual", FragDepth, &[PixelOut], &["float"]),
    run("SV_StencilRef", FragStencilRefEXT, &[PixelOut], &["uint"]),
    data("SV_Target", &[PixelOut], &[]),
];

/// A stage passes a number as vectors of this length, a matrix row by row. Each takes this many locations.
pub fn stage_vector(scalar: Scalar, shape: Shape) -> (u8, u32) {
    let length = match shape {
        Shape::Scalar => 1,
        Shape::Vector(length) | Shape::Matrix(length, 1) | Shape::Matrix(_, length) => length,
    };
    (length, if scalar.bytes() == 8 && length > 2 { 2 } else { 1 })
}
