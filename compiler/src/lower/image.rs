//! The texels of typed buffers and textures, and the sizes of all resources.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::library::Binding;
use hlslsmith_hlsl::program::Expr;
use hlslsmith_hlsl::types::{Resource, Scalar, Texture, Type};
use rspirv::spirv::{ImageFormat, Op, StorageClass};

use super::Lowerer;

use crate::ir::{Access, Operand, Ty, TyId, Value, sampled_scalar};

pub(super) struct Texel {
    descriptor: Access,
    image: Texture,
    coordinate: Value,
    /// Present where one component of several is meant.
    component: Option<Value>,
}

impl Lowerer<'_> {
    pub(super) fn image_type(&mut self, image: Texture, format: Option<ImageFormat>) -> TyId {
        if image.scalar == Scalar::F64 {
            self.fail(Code::Unsupported, "Vulkan has no images of doubles");
        }
        let bare = Texture {
            binding: if image.binding == Binding::CombinedImage { Binding::SampledImage } else { image.binding },
            ..image
        };
        let ty = self.module.types.intern(Ty::Image(bare, format));
        if bare == image { ty } else { self.module.types.intern(Ty::Sampled(ty)) }
    }

    /// The operands are the coordinates, and then perhaps a component.
    pub(super) fn texel(&mut self, descriptor: Access, image: Texture, operands: &[Value]) -> Texel {
        let (coordinates, rest) = operands.split_at(image.shape.coordinates().into());
        let component = rest.first().copied().filter(|_| image.components > 1);
        Texel { descriptor, image, coordinate: self.vector(coordinates), component }
    }

    fn whole_texel(&mut self, texel: &Texel) -> Value {
        let (image, level) = (self.read(texel.descriptor.clone()), self.module.uint(0));
        self.fetch((image, texel.image), texel.coordinate, level)
    }

    pub(super) fn load_texel(&mut self, texel: &Texel) -> Value {
        let all = self.whole_texel(texel);
        let value = match texel.component {
            Some(component) => {
                let ty = self.module.types.lanes(sampled_scalar(texel.image), 1);
                self.op(Op::VectorExtractDynamic, ty, &[all, component])
            }
            None => self.leading(all, texel.image.components),
        };
        self.cast(value, texel.image.scalar)
    }

    /// An image is written a texel at a time, so a store to a component reads the others first.
    pub(super) fn store_texel(&mut self, texel: &Texel, value: Value) {
        let mut value = self.cast(value, sampled_scalar(texel.image));
        if let Some(component) = texel.component {
            let all = self.whole_texel(texel);
            let old = self.leading(all, texel.image.components);
            value = self.same(Op::VectorInsertDynamic, &[old, value, component]);
        }
        let image = self.read(texel.descriptor.clone());
        self.perform(Op::ImageWrite, None, [image.into(), texel.coordinate.into(), value.into()]);
    }

    pub(super) fn leading(&mut self, vector: Value, count: u8) -> Value {
        if self.lanes(vector).1 == count {
            return vector;
        }
        let components: Vec<Value> = (0..count.into()).map(|index| self.extract(vector, index)).collect();
        self.vector(&components)
    }

    pub(super) fn texel_pointer(&mut self, texel: &Texel) -> Value {
        let Texture { scalar, components, .. } = texel.image;
        if components != 1 || sampled_scalar(texel.image) != scalar {
            self.fail(Code::LogicalPointer, "a texel pointer needs an image of single 32-bit or 64-bit numbers");
        }
        let pointee = self.module.types.lanes(scalar, 1);
        let ty = self.module.types.intern(Ty::Pointer(StorageClass::Image, pointee));
        let operands = vec![texel.descriptor.clone().into(), texel.coordinate.into(), self.module.uint(0).into()];
        self.compute(Op::ImageTexelPointer, ty, operands)
    }

    pub(super) fn size(&mut self, resource: &Expr, result: Type) -> Value {
        let (location, ty) = (self.referent(resource), self.plain(result));
        self.with_known_root(&location, result, &mut |this, location| {
            let descriptor = this.descriptor_at(location);
            let Type::Resource(Resource::Image(image)) = resource.ty else {
                let length = this.compute(Op::ArrayLength, ty, [descriptor.into(), Operand::Literal(0)]);
                let counts_bytes = matches!(resource.ty, Type::Resource(Resource::ByteAddress { .. }));
                return if counts_bytes { this.with_constant(Op::IMul, length, 4) } else { length };
            };
            let (loaded, level) = (this.read(descriptor), this.module.uint(0));
            this.image_size((loaded, image.into()), level, result)
        })
    }
}
