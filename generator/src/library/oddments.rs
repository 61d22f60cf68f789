//! The other constructs that are only checked: specialisation constants, narrow types, and more inline SPIR-V.

use hlslsmith_hlsl::syntax::ast::{BinaryOp, Modifier, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};
use spirv::{Capability, Decoration, ExecutionMode};

use crate::expr::Value;
use crate::place::{Constness, View};
use crate::state::Generator;
use crate::types::{Num, Ty, numeric_name, vector_or_scalar};

impl Generator {
    /// DXC documents these four types for it.
    pub fn specialization_constant(&mut self) -> Option<()> {
        let num = Num::full(self.dice.pick(&[Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32]), Shape::Scalar);
        let (name, value) = (self.fresh("spec"), self.draw_literal(num).expr);
        let attributes = vec![build::attribute("vk::constant_id", vec![build::int(self.unit.into())])];
        let variable = build::variable(Ty::Num(num).name(), &name, Some(value));
        self.module.globals.push(Variable { attributes, modifiers: vec![Modifier::Const], ..variable }.into());
        let view = self.global(&name, num.into(), Space::Private);
        self.bring_into_scope(View { weight: 5, ..view.read_only(Constness::Const) });
        self.is_unrun = true;
        Some(())
    }

    /// Computes in a local of a type such as `min16float3`. With 16-bit types on, those are the true 16-bit types.
    pub fn compute_narrowly(&mut self) -> Option<()> {
        (self.frame.depth == 0 && !self.options.enable_16bit_types).then_some(())?;
        let scalar = self.dice.pick(&[Scalar::F32, Scalar::F32, Scalar::I32, Scalar::U32]);
        let num = Num::full(scalar, vector_or_scalar(self.dice.between(1, 4)));
        let narrow = build::ty(&format!("min16{}", numeric_name(num)));
        let (name, first) = (self.fresh("narrow"), self.any(num, 1).expr);
        self.emit(build::variable(narrow.clone(), &name, Some(first)));
        let (op, second) =
            (self.dice.pick(&[BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply]), self.any(num, 0).expr);
        let mut expr = build::binary(op, build::name(name.as_str()), build::cast(narrow, second));
        if self.has(hlslsmith_hlsl::features::Feature::Intrinsic) && self.dice.chance(40) {
            expr = build::call(self.dice.pick(&["min", "max"]), vec![expr, build::name(name.as_str())]);
        }
        self.keep(Value { expr, num });
        self.is_unrun = true;
        Some(())
    }

    /// An execution mode that changes no value, or a local with a decoration that takes an id.
    pub fn other_inline_spirv(&mut self) -> Option<()> {
        self.is_top_level().then_some(())?;
        let number = |value: u32| build::int(value.into());
        if self.dice.chance(50) && !self.module.has_mode && !self.options.stage.is_in_library() {
            self.module.has_mode = true;
            self.module.entry_attributes.extend([
                build::attribute("vk::ext_capability", vec![number(Capability::SignedZeroInfNanPreserve as u32)]),
                build::attribute("vk::ext_extension", vec![build::string("SPV_KHR_float_controls")]),
            ]);
            self.emit(build::call(
                "vk::ext_execution_mode",
                vec![number(ExecutionMode::SignedZeroInfNanPreserve as u32), number(32)],
            ));
        } else {
            (self.options.vulkan >= hlslsmith_hlsl::options::Vulkan::V1_1Spirv1_4).then_some(())?;
            let (name, value) = (self.fresh("even"), self.draw_literal(Num::uint()));
            let scope = number(spirv::Scope::Invocation as u32);
            let attributes =
                vec![build::attribute("vk::ext_decorate_id", vec![number(Decoration::UniformId as u32), scope])];
            self.emit(Variable { attributes, ..build::variable(build::ty("uint"), &name, Some(value.expr)) });
            self.keep(Value { expr: build::name(name.as_str()), num: value.num });
        }
        self.is_unrun = true;
        Some(())
    }
}
