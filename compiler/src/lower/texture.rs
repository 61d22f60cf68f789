//! The methods of textures.

use hlslsmith_hlsl::diagnostic::Code;
use hlslsmith_hlsl::library::Binding;
use hlslsmith_hlsl::program::{Expr, Lod, TextureAction, TextureOp, TextureOperands};
use hlslsmith_hlsl::types::{Scalar, Texture, Type};
use rspirv::spirv::{Capability, Dim, ImageOperands, Op};

use super::Lowerer;
use super::location::Location;
use super::target::Target;
use crate::ir::{Access, Operand, Ty, Value, sampled_scalar};

/// The image operands of an instruction, added in the order of their bits.
#[derive(Default)]
pub(super) struct Options(u32, Vec<Operand>);

impl Options {
    pub fn add(&mut self, kind: ImageOperands, values: impl IntoIterator<Item = Value>) {
        let before = self.1.len();
        self.1.extend(values.into_iter().map(Operand::Value));
        self.0 |= if self.1.len() > before { kind.bits() } else { 0 };
    }

    /// After these operands.
    pub fn after(self, first: impl IntoIterator<Item = Value>) -> Vec<Operand> {
        let mask = (self.0 != 0).then_some(Operand::Literal(self.0));
        first.into_iter().map(Operand::Value).chain(mask).chain(self.1).collect()
    }
}

impl Lowerer<'_> {
    pub(super) fn texture_method(&mut self, op: TextureOp, operands: &[Expr], result: Type) -> Value {
        let (resources, numbers) = operands.split_at(1 + usize::from(op.has_sampler));
        let resources = Vec::from_iter(resources.iter().map(|resource| self.referent(resource)));
        let unused = vec![self.nothing(); resources.len()];
        let operands =
            op.operands(unused.into_iter().chain(numbers.iter().map(|number| self.value(number))).collect::<Vec<_>>());
        let Type::Resource(resource) = resources[0].ty else { unreachable!("the image comes first") };
        let texture = self.program.types.texture(resource).expect("it holds texels");
        self.with_known_root(&resources[0], result, &mut |this, image| {
            let image = this.descriptor_at(image);
            let Some(sampler) = resources.get(1) else {
                let image = this.read(image);
                return this.use_texture(op, TextureOperands { image, ..operands }, texture, result);
            };
            this.with_known_root(sampler, result, &mut |this, sampler| {
                let (ty, sampler) = (this.module.types.intern(Ty::Sampled(image.ty)), this.descriptor_at(sampler));
                let parts = [image.clone(), sampler].map(|part| this.read(part));
                let image = this.op(Op::SampledImage, ty, &parts);
                this.use_texture(op, TextureOperands { image, ..operands }, texture, result)
            })
        })
    }

    pub(super) fn descriptor_at(&mut self, location: &Location) -> Access {
        let Target::Memory(descriptor) = self.target(location) else { unreachable!("a descriptor is in memory") };
        descriptor
    }

    /// A loaded image without any sampler that it has in it.
    pub(super) fn bare_image(&mut self, image: Value) -> Value {
        match self.module.types[self.ty(image)] {
            Ty::Sampled(bare) => self.op(Op::Image, bare, &[image]),
            _ => image,
        }
    }

    /// All four components of a texel, of the image's sampled type. `level` may be a sample.
    pub(super) fn fetch(&mut self, (image, texture): (Value, Texture), coordinate: Value, level: Value) -> Value {
        let (image, mut options) = (self.bare_image(image), Options::default());
        options.add(ImageOperands::LOD, texture.has_levels().then_some(level));
        options.add(ImageOperands::SAMPLE, texture.shape.is_multisampled.then_some(level));
        let is_read = texture.is_writable() || texture.binding == Binding::InputAttachment;
        let ty = self.module.types.lanes(sampled_scalar(texture), 4);
        self.compute(if is_read { Op::ImageRead } else { Op::ImageFetch }, ty, options.after([image, coordinate]))
    }

    pub(super) fn image_size(&mut self, (image, texture): (Value, Texture), level: Value, result: Type) -> Value {
        let (image, ty) = (self.bare_image(image), self.plain(result));
        match texture.has_levels() {
            true => self.op(Op::ImageQuerySizeLod, ty, &[image, level]),
            false => self.op(Op::ImageQuerySize, ty, &[image]),
        }
    }

    fn use_texture(
        &mut self,
        op: TextureOp,
        operands: TextureOperands<Value>,
        texture: Texture,
        result: Type,
    ) -> Value {
        let (zero, ty) = (self.module.uint(0), self.plain(result));
        let (image, level, coordinate) =
            (operands.image, operands.level.unwrap_or(zero), operands.coordinate.unwrap_or(zero));
        let all = match op.action {
            TextureAction::Size => return self.image_size((image, texture), level, result),
            TextureAction::Levels if !texture.has_levels() && !texture.shape.is_multisampled => {
                return self.module.uint(1);
            }
            TextureAction::Levels => {
                let image = self.bare_image(image);
                return self.op(
                    if texture.has_levels() { Op::ImageQueryLevels } else { Op::ImageQuerySamples },
                    ty,
                    &[image],
                );
            }
            TextureAction::LevelOfDetail { is_clamped } => {
                let pair = self.module.types.lanes(Scalar::F32, 2);
                let both = self.op(Op::ImageQueryLod, pair, &[image, coordinate]);
                self.extract(both, (!is_clamped).into())
            }
            TextureAction::Fetch => {
                let coordinate = match operands.offset {
                    _ if texture.shape.dim == Dim::DimSubpassData => self.constant(Scalar::I32, 2, 0),
                    Some(offset) => {
                        let mut steps = self.components(offset);
                        steps.resize(self.lanes(coordinate).1.into(), self.module.scalar(Scalar::I32, 0));
                        let steps = self.vector(&steps);
                        self.same(Op::IAdd, &[coordinate, steps])
                    }
                    None => coordinate,
                };
                self.fetch((image, texture), coordinate, level)
            }
            _ => self.filter(op, operands, sampled_scalar(texture)),
        };
        let (scalar, shape) = result.numeric().expect("a method gives numbers");
        let wanted = self.leading(all, shape.components() as u8);
        self.cast(wanted, scalar)
    }

    fn filter(&mut self, op: TextureOp, operands: TextureOperands<Value>, scalar: Scalar) -> Value {
        let (is_gather, mut options) = (matches!(op.action, TextureAction::Gather(_)), Options::default());
        let level =
            if op.action == TextureAction::Sample(Lod::Biased) { ImageOperands::BIAS } else { ImageOperands::LOD };
        options.add(level, operands.level);
        options.add(ImageOperands::GRAD, operands.gradients.into_iter().flatten());
        let is_fixed = operands.offset.is_none_or(|offset| self.module.values.constant(offset).is_some());
        options.add(if is_fixed { ImageOperands::CONST_OFFSET } else { ImageOperands::OFFSET }, operands.offset);
        options.add(ImageOperands::MIN_LOD, operands.clamp);
        if !is_fixed && !is_gather {
            self.fail(Code::Unsupported, "only a gather can have an offset that is not written as a constant");
        }
        self.module.capabilities.extend((!is_fixed).then_some(Capability::ImageGatherExtended));
        self.module.capabilities.extend(operands.clamp.map(|_| Capability::MinLod));
        let (opcode, third) = match (op.action, operands.reference) {
            (TextureAction::Gather(_), Some(_)) => (Op::ImageDrefGather, operands.reference),
            (TextureAction::Gather(component), None) => (Op::ImageGather, Some(self.module.uint(component.into()))),
            (_, Some(_)) if op.takes_derivatives() => (Op::ImageSampleDrefImplicitLod, operands.reference),
            (_, Some(_)) => (Op::ImageSampleDrefExplicitLod, operands.reference),
            _ if op.takes_derivatives() => (Op::ImageSampleImplicitLod, None),
            _ => (Op::ImageSampleExplicitLod, None),
        };
        let ty = self.module.types.lanes(scalar, if op.compares && !is_gather { 1 } else { 4 });
        self.compute(
            opcode,
            ty,
            options.after([Some(operands.image), operands.coordinate, third].into_iter().flatten()),
        )
    }
}
