//! Image types, the image instructions that need no sampler, and texel pointers.

use rspirv::spirv::{Capability, Dim, ImageFormat, ImageOperands, Op, StorageClass};

use super::Checked;
use crate::module::{Class, Id, Image, Instruction, Type};

pub(super) fn check_type(at: Instruction, image: Image) -> Checked {
    let texel = at.module.ty(image.texel);
    let allowed = matches!(texel, Type::Float { width: 32 } | Type::Int { width: 32 | 64, .. });
    ensure!(at, Image, allowed, "Vulkan samples 32-bit floats and 32 or 64-bit integers");
    let in_range = at.arg(2) <= 2 && at.arg(3) <= 1 && at.arg(4) <= 1 && matches!(image.sampled, 1 | 2);
    ensure!(at, Image, in_range, "Depth, Arrayed, MS or Sampled is out of range");
    // An access can override the sign, so that is checked there.
    let fits = match (texel_of(image.format), texel) {
        (Some(Type::Int { width, .. }), Type::Int { width: sampled, .. }) => width == sampled,
        (of_format, _) => of_format.is_none_or(|of_format| of_format == texel),
    };
    ensure!(at, Image, fits, "the format {:?} does not hold the sampled type", image.format);
    let storage = image.sampled == 2 && !matches!(image.dim, Dim::DimSubpassData | Dim::DimTileImageDataEXT);
    let wide = matches!(texel, Type::Int { width: 64, .. });
    need(at, &[(wide, Capability::Int64ImageEXT), (storage && image.multisampled, Capability::StorageImageMultisample)])
}

/// The scalar that a format's texels are read as.
fn texel_of(format: ImageFormat) -> Option<Type<'static>> {
    use ImageFormat::{R64i, R64ui, Rgba32i, Rgba32ui, Unknown};
    Some(match format {
        Unknown => return None,
        R64i | R64ui => Type::Int { width: 64, signed: format == R64i },
        _ if (format as u32) < Rgba32i as u32 => Type::Float { width: 32 },
        _ => Type::Int { width: 32, signed: (format as u32) < Rgba32ui as u32 },
    })
}

/// Each capability is needed if its condition holds.
fn need(at: Instruction, capabilities: &[(bool, Capability)]) -> Checked {
    for &(applies, capability) in capabilities {
        ensure!(at, Capability, !applies || at.module.has(capability), "it needs the capability {capability:?}");
    }
    Ok(())
}

fn image(at: Instruction, ty: Id) -> Checked<Image> {
    let Type::Image(image) = at.module.ty(ty) else { refuse!(at, Image, "%{} is not an image", at.arg(0)) };
    Ok(image)
}

pub(super) fn check(at: Instruction) -> Checked {
    let module = at.module;
    if at.op == Op::Image {
        let fits = module.ty(at.arg_type(0)) == Type::SampledImage { image: at.ty };
        ensure!(at, Image, fits, "the operand is not a sampled image of the result type");
        return Ok(());
    }
    let image = image(at, at.arg_type(0))?;
    if matches!(at.op, Op::ImageQuerySize | Op::ImageQuerySizeLod) {
        return check_size_query(at, image);
    }
    let writes = at.op == Op::ImageWrite;
    let texel = module.numeric(if writes { at.arg_type(2) } else { at.ty });
    let fits = texel.is_some_and(|texel| texel.component == image.texel && (writes || texel.count == 4));
    ensure!(at, Image, fits, "the texel must be made of the sampled type, and of four when read");
    let coordinate =
        module.numeric(at.arg_type(1)).filter(|each| each.width == 32 && each.count >= image.coordinates());
    let fits = coordinate.is_some_and(|each| each.class == Class::Int || at.op != Op::ImageFetch);
    ensure!(at, Image, fits, "the coordinate must have {} integers of 32 bits", image.coordinates());
    let options = ImageOperands::from_bits_truncate(at.arg(if writes { 3 } else { 2 }));
    ensure!(at, Image, options.contains(ImageOperands::SAMPLE) == image.multisampled, "Sample goes with multisampling");
    if let (Some(Type::Int { signed: of_format, .. }), Type::Int { signed, .. }) =
        (texel_of(image.format), module.ty(image.texel))
    {
        let signed =
            options.contains(ImageOperands::SIGN_EXTEND) || signed && !options.contains(ImageOperands::ZERO_EXTEND);
        ensure!(at, Image, signed == of_format, "the access and the format {:?} differ in sign", image.format);
    }
    if at.op == Op::ImageFetch {
        ensure!(at, Image, image.sampled == 1 && image.dim != Dim::DimCube, "only a flat sampled image can be fetched");
        let level =
            !options.contains(ImageOperands::LOD) || module.scalar_width(at.arg_type(3), Class::Int) == Some(32);
        ensure!(at, Image, level, "the level must be a 32-bit integer");
        return Ok(());
    }
    ensure!(at, Image, image.sampled == 2, "it needs a storage image");
    let formatless =
        if writes { Capability::StorageImageWriteWithoutFormat } else { Capability::StorageImageReadWithoutFormat };
    let needed = [
        (image.dim == Dim::Dim1D, Capability::Image1D),
        (image.dim == Dim::DimBuffer, Capability::ImageBuffer),
        (image.format == ImageFormat::Unknown && image.dim != Dim::DimSubpassData, formatless),
    ];
    need(at, &needed)
}

fn check_size_query(at: Instruction, image: Image) -> Checked {
    let count = if image.dim == Dim::DimCube { 2 + u32::from(image.arrayed) } else { image.coordinates() };
    let fits = at.module.numeric_of(at.ty, Class::Int).is_some_and(|size| size.count == count);
    ensure!(at, Image, fits, "the size has {count} integers");
    let has_levels = image.sampled == 1 && !image.multisampled && image.dim != Dim::DimBuffer;
    ensure!(
        at,
        Image,
        has_levels == (at.op == Op::ImageQuerySizeLod),
        "a level is named if and only if the image has levels"
    );
    let level = at.op == Op::ImageQuerySize || at.module.scalar_width(at.arg_type(1), Class::Int) == Some(32);
    ensure!(at, Image, level, "the level must be a 32-bit integer");
    Ok(())
}

pub(super) fn check_texel_pointer(at: Instruction) -> Checked {
    use ImageFormat::{R32f, R32i, R32ui, R64i, R64ui};
    let module = at.module;
    let Some((StorageClass::Image, pointee)) = module.pointer(at.ty) else {
        refuse!(at, TexelPointer, "the result must be a pointer in the Image class")
    };
    let Some(Type::Image(image)) = module.pointer(at.arg_type(0)).map(|pointer| module.ty(pointer.1)) else {
        refuse!(at, TexelPointer, "%{} is not a pointer to an image", at.arg(0))
    };
    ensure!(at, TexelPointer, pointee == image.texel, "the result must point to the sampled type, %{}", image.texel);
    let count = image.coordinates();
    let fits =
        module.numeric_of(at.arg_type(1), Class::Int).is_some_and(|each| (each.width, each.count) == (32, count));
    ensure!(at, TexelPointer, fits, "the coordinate must have {count} integers of 32 bits");
    let sample = module.scalar_width(at.arg_type(2), Class::Int).is_some();
    ensure!(
        at,
        TexelPointer,
        sample && (image.multisampled || module.constant(at.arg(2)) == Some(0)),
        "the sample must be 0"
    );
    let atomic = matches!(image.format, R32f | R32i | R32ui | R64i | R64ui);
    ensure!(at, TexelPointer, atomic, "the format {:?} has no atomics", image.format);
    Ok(())
}
