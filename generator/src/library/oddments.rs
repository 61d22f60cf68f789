//! The other constructs that are only checked: narrow types, `printf`, stores to results, and more inline SPIR-V.

use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{Attribute, BinaryOp, Expr, Function, TemplateArgument, UnaryOp, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape};
use spirv::{Capability, Decoration, ExecutionMode, Op};

use crate::expr::Value;
use crate::place::{Usage, View};
use crate::state::Generator;
use crate::types::{Num, Ty, numeric_name, vector_or_scalar};

impl Generator {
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
        if self.has(Feature::Intrinsic) && self.dice.chance(40) {
            expr = build::call(self.dice.pick(&["min", "max"]), vec![expr, build::name(name.as_str())]);
        }
        self.keep(Value { expr, num });
        self.is_unrun = true;
        Some(())
    }

    /// Its format is a literal, or a global `string`.
    pub fn print(&mut self) -> Option<()> {
        self.is_top_level().then_some(())?;
        let scalars =
            Vec::from_iter((0..self.dice.below(4)).map(|_| self.dice.pick(&[Scalar::U32, Scalar::I32, Scalar::F32])));
        let mut format =
            build::string(&String::from_iter(scalars.iter().map(|it| if it.is_float() { "%f " } else { "%d " })));
        if self.dice.chance(40) {
            let name = self.fresh("text");
            let text = std::mem::replace(&mut format, build::name(name.as_str()));
            self.module.globals.push(build::variable(build::ty("string"), &name, Some(text)).into());
        }
        let values = scalars.into_iter().map(|scalar| self.any(Num::full(scalar, Shape::Scalar), 1).expr);
        let arguments = [format].into_iter().chain(values).collect();
        self.emit(build::call("printf", arguments));
        self.is_unrun = true;
        Some(())
    }

    /// `(a = b) += c`, or `++(++a)`.
    pub fn store_to_result(&mut self) -> Option<()> {
        self.is_top_level().then_some(())?;
        let is_number = |ty: &Ty| ty.num().is_some_and(|num| num.scalar != Scalar::Bool && !num.is_matrix());
        let place = self.find_in(Usage::Write, View::has_lvalues, is_number)?;
        let [first, second] = [(); 2].map(|()| self.expression(&place.ty, 0));
        let (target, updates) = (self.target(&place), self.has(Feature::CompoundAssignment));
        let inner = match self.dice.below(3) {
            0 if updates => build::unary(UnaryOp::PreIncrement, target),
            1 if updates => build::assign_with(BinaryOp::Add, target, first?),
            _ => build::assign(target, first?),
        };
        let outer = if updates {
            build::assign_with(BinaryOp::Subtract, inner, second?)
        } else {
            build::assign(inner, second?)
        };
        self.commit(place, outer);
        self.is_unrun = true;
        Some(())
    }

    /// Declares a function of `uint`s that its attributes define, and calls it.
    fn call_bodiless(&mut self, prefix: &'static str, attributes: Vec<Attribute>, arguments: Vec<Expr>) {
        let name = self.fresh(prefix);
        let parameters =
            (0..arguments.len()).map(|at| build::variable(build::ty("uint"), &format!("p{at}"), None)).collect();
        let function = build::function(build::ty("void"), &name, parameters, Vec::new());
        self.module.declare(0, Function { attributes, body: None, ..function });
        self.emit(build::call(name.as_str(), arguments));
    }

    /// A clock, a non-semantic instruction, a type, an execution mode, or a local with a decoration that takes an id.
    pub fn other_inline_spirv(&mut self) -> Option<()> {
        self.is_top_level().then_some(())?;
        let number = |value: u32| build::int(value.into());
        if self.wants(Feature::Int64, 25) {
            let scope = build::name(self.dice.pick(&["vk::DeviceScope", "vk::SubgroupScope"]));
            self.keep(Value {
                expr: build::call("vk::ReadClock", vec![scope]),
                num: Num::full(Scalar::U64, Shape::Scalar),
            });
        } else if self.wants(Feature::Instruction, 35) {
            let arguments = vec![number(1), build::string("NonSemantic.Note")];
            let attributes = vec![
                build::attribute("vk::ext_extension", vec![build::string("SPV_KHR_non_semantic_info")]),
                build::attribute("vk::ext_instruction", arguments),
            ];
            let value = self.any(Num::uint(), 1).expr;
            self.call_bodiless("note", attributes, vec![value]);
        } else if self.dice.chance(20) {
            let id = number(self.unit);
            self.call_bodiless(
                "define",
                vec![build::attribute("vk::ext_type_def", vec![id.clone(), number(Op::TypeStruct as u32)])],
                Vec::new(),
            );
            let (ty, name) =
                (build::template("vk::ext_type", vec![TemplateArgument::Value(id)]), self.fresh("defined"));
            self.emit(build::variable(ty.into(), &name, None));
        } else if self.dice.chance(50) && !self.module.has_mode && !self.options.stage.is_in_library() {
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
            let scope = number(spirv::Scope::Subgroup as u32);
            let attributes =
                vec![build::attribute("vk::ext_decorate_id", vec![number(Decoration::UniformId as u32), scope])];
            self.emit(Variable { attributes, ..build::variable(build::ty("uint"), &name, Some(value.expr)) });
            self.keep(Value { expr: build::name(name.as_str()), num: value.num });
        }
        self.is_unrun = true;
        Some(())
    }
}
