//! The entry point: its threads, the builtins and other inputs that it reads, and the outputs of its stage.

use std::rc::Rc;

use hlslsmith_hlsl::case::{Line, Value};
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::library::stage_vector;
use hlslsmith_hlsl::limits::WAVE_SIZES;
use hlslsmith_hlsl::options::Stage;
use hlslsmith_hlsl::syntax::ast::{BinaryOp, Expr, Function, Modifier, StmtKind, Struct, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::{Scalar, Shape, Space};
use spirv::{BuiltIn, Decoration};

use crate::inline::storage_class;
use crate::place::{Constness, Objects, Place, Root, View};
use crate::range::Range;
use crate::state::Generator;
use crate::types::{Num, Ty, vector_or_scalar};

/// The number of a thread among all: its group's number times the size of a group, plus its number there.
pub const THREAD_ID: &str = "tid";
const INPUTS: &str = "inputs";
const VARYING: &str = "varying";
const OUTPUTS: &str = "outputs";
/// The most locations, and indices of a semantic, that one input or output takes.
const WIDEST: u32 = 4;

/// Sizes are powers of two, so that a mask takes a thread's number apart.
pub struct Grid {
    threads: [u32; 3],
    groups: [u32; 3],
    /// The builtins that the case reads.
    pub reached: Vec<BuiltIn>,
}

impl Default for Grid {
    fn default() -> Self {
        Grid { threads: [1; 3], groups: [1; 3], reached: Vec::new() }
    }
}

impl Grid {
    pub fn threads(&self) -> u32 {
        self.threads.iter().product()
    }

    pub fn groups(&self) -> u32 {
        self.groups.iter().product()
    }

    /// Whether derivatives can be taken across a group.
    pub fn is_of_quads(&self) -> bool {
        matches!(self.threads, [4 | 8 | 16, 1, 1] | [2, 2, 1])
    }

    pub fn invocations(&self) -> u32 {
        self.threads() * self.groups()
    }
}

/// An input that Vulkan defines.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub id: BuiltIn,
    semantic: Option<&'static str>,
    pub num: Num,
}

/// The entry point as it is being put together.
#[derive(Default)]
struct Entry {
    parameters: Vec<Variable>,
    /// The members of a struct of inputs.
    gathered: Vec<Variable>,
    /// Its result: a type, maybe a semantic, and the local that holds it.
    result: Option<Variable>,
}

fn with_semantic(ty: &Ty, name: &str, semantic: &str) -> Variable {
    Variable { semantic: Some(semantic.into()), ..build::variable(ty.name(), name, None) }
}

/// `[[vk::ext_builtin_input(id)]] static const`, or the same for an output.
pub fn declared_builtin(id: BuiltIn, ty: &Ty, name: &str, is_input: bool) -> Variable {
    let attribute = if is_input { "vk::ext_builtin_input" } else { "vk::ext_builtin_output" };
    let modifiers = [Modifier::Static].into_iter().chain(is_input.then_some(Modifier::Const)).collect();
    let attributes = vec![build::attribute(attribute, vec![build::int(id as i64)])];
    Variable { attributes, modifiers, ..build::variable(ty.name(), name, None) }
}

/// The number of a cell of a grid with these `sides`, from its coordinates.
fn flattened(cell: &Expr, sides: [u32; 3]) -> Option<Expr> {
    let strides = [1, sides[0], sides[0] * sides[1]];
    let terms = (0..3)
        .filter(|&axis| sides[axis] > 1)
        .map(|axis| times(build::member(cell.clone(), ["x", "y", "z"][axis]), strides[axis]));
    terms.reduce(|sum, term| build::binary(BinaryOp::Add, sum, term))
}

fn times(value: Expr, factor: u32) -> Expr {
    if factor == 1 { value } else { build::binary(BinaryOp::Multiply, value, build::uint(factor)) }
}

impl Generator {
    pub fn draw_grid(&mut self) {
        let has_ids = self.has(Feature::SystemValue) || self.has(Feature::BuiltinInput);
        if self.options.stage != Stage::Compute || !has_ids {
            return;
        }
        if self.wants(Feature::Threads, 90) {
            self.grid.threads = self.dice.pick(&[[2, 1, 1], [4, 1, 1], [4, 1, 1], [2, 2, 1], [1, 2, 1], [1, 2, 2]]);
        }
        if self.is_tame() && self.has_all(&[Feature::Wave, Feature::Threads]) {
            self.grid.threads = self.dice.pick(&[[4, 1, 1], [4, 1, 1], [2, 2, 1], [8, 1, 1], [8, 1, 1], [16, 1, 1]]);
            self.module.header.wave = Some(self.dice.pick(&WAVE_SIZES));
        }
        if self.dice.chance(if self.grid.threads() > 1 { 40 } else { 15 }) && self.has(Feature::Vector) {
            self.grid.groups = self.dice.pick(&[[2, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2]]);
            self.module.header.dispatch = Some(self.grid.groups);
        }
    }

    /// Those of `stage`.
    pub fn builtins(&self, stage: Stage) -> Vec<Builtin> {
        let number = |scalar, components, highest: u32| Num {
            scalar,
            shape: vector_or_scalar(components),
            range: Range::up_to(highest.into()),
        };
        let builtin =
            |id, semantic: &'static str, num| Builtin { id, semantic: Some(semantic).filter(|it| !it.is_empty()), num };
        let widest = |sides: [u32; 3]| sides.into_iter().max().unwrap_or(1);
        let (threads, groups) = (widest(self.grid.threads), widest(self.grid.groups));
        match stage {
            Stage::Compute => vec![
                builtin(
                    BuiltIn::LocalInvocationIndex,
                    "SV_GroupIndex",
                    number(Scalar::U32, 1, self.grid.threads() - 1),
                ),
                builtin(BuiltIn::LocalInvocationId, "SV_GroupThreadID", number(Scalar::U32, 3, threads - 1)),
                builtin(BuiltIn::WorkgroupId, "SV_GroupID", number(Scalar::U32, 3, groups - 1)),
                builtin(
                    BuiltIn::GlobalInvocationId,
                    "SV_DispatchThreadID",
                    number(Scalar::U32, 3, threads * groups - 1),
                ),
                builtin(BuiltIn::NumWorkgroups, "", number(Scalar::U32, 3, groups)),
            ],
            Stage::Vertex => vec![
                builtin(BuiltIn::VertexIndex, "SV_VertexID", number(Scalar::U32, 1, 255)),
                builtin(BuiltIn::InstanceIndex, "SV_InstanceID", number(Scalar::U32, 1, 255)),
            ],
            Stage::Pixel => vec![
                builtin(BuiltIn::FragCoord, "SV_Position", number(Scalar::F32, 4, 255)),
                builtin(BuiltIn::FrontFacing, "SV_IsFrontFace", number(Scalar::Bool, 1, 1)),
            ],
            _ => Vec::new(),
        }
    }

    /// Declares `main`, with the statements that `body` emits between those for its inputs and its outputs.
    pub fn entry_point(&mut self, body: impl FnOnce(&mut Self)) {
        let mut entry = Entry::default();
        let mut statements = self.block(|g| {
            g.node(|g| g.number_threads(&mut entry));
            g.node(|g| g.draw_inputs(&mut entry));
            g.node(Generator::initialize_group_memory);
            g.node(|g| g.draw_outputs(&mut entry));
            body(g);
            g.node(|g| {
                g.finish_tallies();
                g.settle(|_| true);
            });
        });
        if !entry.gathered.is_empty() {
            entry.parameters.push(build::variable(self.interface_struct("Inputs", entry.gathered), INPUTS, None));
        }
        let mut main = build::function(build::ty("void"), "main", entry.parameters, Vec::new());
        if let Some(result) = entry.result {
            statements.push(StmtKind::Return(Some(build::name(result.name.text.as_str()))).into());
            (main.result, main.semantic) = (result.ty, result.semantic);
        }
        if self.options.stage == Stage::Compute {
            main.attributes
                .push(build::attribute("numthreads", self.grid.threads.map(|side| build::int(side.into())).into()));
        } else {
            self.module.header.stage = Some(self.options.stage);
        }
        let may_test_early = self.options.stage == Stage::Pixel && !self.has(Feature::DepthOutput);
        if may_test_early && self.wants(Feature::EarlyDepth, 90) {
            main.attributes.push(build::attribute("earlydepthstencil", Vec::new()));
        }
        main.attributes.splice(0..0, self.module.entry_attributes.drain(..));
        self.module.functions.push(Function { body: Some(statements), ..main }.into());
    }

    fn interface_struct(&mut self, name: &str, members: Vec<Variable>) -> TypeName {
        let members = Some(members.into_iter().map(Into::into).collect());
        self.module.globals.push(Struct { name: name.into(), members, ..Struct::default() }.into());
        build::ty(name)
    }

    fn number_threads(&mut self, entry: &mut Entry) {
        let (builtins, Grid { threads, groups, .. }) = (self.builtins(Stage::Compute), &self.grid);
        let (threads, groups) = (*threads, *groups);
        let is_a_row = threads[1..] == [1, 1] && groups[1..] == [1, 1];
        let id = if self.grid.invocations() == 1 {
            return;
        } else if is_a_row && self.has(Feature::Vector) && self.dice.chance(50) {
            Some(build::member(self.reach(builtins[3], true, entry), "x"))
        } else {
            let lane = match self.has(Feature::Vector) && self.dice.chance(40) {
                true => flattened(&self.reach(builtins[1], true, entry), threads),
                false => Some(self.reach(builtins[0], true, entry)),
            };
            let group = (groups != [1; 3]).then(|| flattened(&self.reach(builtins[2], true, entry), groups)).flatten();
            let first = group.map(|group| times(group, self.grid.threads()));
            first.into_iter().chain(lane).reduce(|sum, term| build::binary(BinaryOp::Add, sum, term))
        };
        self.emit(build::variable(build::ty("uint"), THREAD_ID, id));
        let num = Num::uint().within(Range::up_to((self.grid.invocations() - 1).into()));
        let view = View::variable(THREAD_ID, num.into(), Space::Function, Objects::THREAD);
        self.bring_into_scope(View { weight: 2, ..view.read_only(Constness::Mutable) });
    }

    /// Declares a way to `builtin` and brings it into scope. Unless it `is_needed_whole` it may be narrow or signed.
    fn reach(&mut self, builtin: Builtin, is_needed_whole: bool, entry: &mut Entry) -> Expr {
        let (name, mut num) = (self.fresh("id"), builtin.num);
        let semantic =
            builtin.semantic.filter(|_| self.has(Feature::SystemValue) && !self.wants(Feature::BuiltinInput, 40));
        if !is_needed_whole && self.options.stage == Stage::Compute {
            if semantic.is_some() && num.shape != Shape::Scalar && self.wants(Feature::NarrowBuiltin, 50) {
                num.shape = vector_or_scalar(self.dice.between(1, 2));
            }
            if self.dice.chance(15) && semantic.is_none() && !self.has(Feature::RepeatedBuiltin) {
                num.scalar = Scalar::I32;
            }
        }
        // Outside compute shaders the header gives the value, under the first name that the builtin has.
        if self.options.stage != Stage::Compute && !self.has(Feature::RepeatedBuiltin) {
            self.give(semantic.unwrap_or(&name), [&num.into()]);
        }
        self.grid.reached.push(builtin.id);
        match semantic {
            Some(semantic) => self.add_input(with_semantic(&num.into(), &name, semantic), num.into(), entry),
            None => {
                let mut variable = declared_builtin(builtin.id, &num.into(), &name, true);
                if self.wants(Feature::DecoratedBuiltin, 50) {
                    let numbers = [Decoration::BuiltIn as i64, builtin.id as i64].map(build::int).into();
                    variable.attributes =
                        vec![build::attribute("vk::ext_decorate", numbers), storage_class(Space::Input)];
                }
                self.module.globals.push(variable.into());
                let view = self.global(&name, num.into(), Space::Input);
                self.bring_into_scope(View { weight: 2, ..view.read_only(Constness::Const) });
                build::name(name.as_str())
            }
        }
    }

    fn add_input(&mut self, variable: Variable, ty: Ty, entry: &mut Entry) -> Expr {
        let (name, is_gathered) = (variable.name.text.as_str(), self.wants(Feature::StageStruct, 60));
        let expr = if is_gathered { build::member(build::name(INPUTS), name) } else { build::name(name) };
        let view = View { root: Root::Variable(expr.clone()), weight: 2, ..self.local(name, ty) };
        let place = self.bring_into_scope(view.read_only(Constness::Mutable));
        self.remember(place);
        if is_gathered { &mut entry.gathered } else { &mut entry.parameters }.push(variable);
        expr
    }

    fn draw_inputs(&mut self, entry: &mut Entry) {
        let (stage, can_declare) = (self.options.stage, self.has(Feature::BuiltinInput));
        let most = if self.favours(Feature::BuiltinInput) || self.favours(Feature::RepeatedBuiltin) { 4 } else { 2 };
        for _ in 0..self.dice.between(most / 2, most) {
            let repeats = self.wants(Feature::RepeatedBuiltin, if stage == Stage::Compute { 40 } else { 10 })
                && !self.grid.reached.is_empty();
            let is_reachable = |builtin: &Builtin| {
                (can_declare || (builtin.semantic.is_some() && self.has(Feature::SystemValue)))
                    && self.grid.reached.contains(&builtin.id) == repeats
                    && self.allows(builtin.num.scalar, builtin.num.shape)
                    && (builtin.num.scalar != Scalar::Bool || (self.has(Feature::Bool) && !repeats))
            };
            let reachable: Vec<Builtin> = self.builtins(stage).into_iter().filter(is_reachable).collect();
            if let Some(builtin) = self.dice.pick_from(reachable.into_iter()) {
                self.reach(builtin, false, entry);
            }
        }
        let count = if stage == Stage::Compute { 0 } else { self.dice.below(4) };
        let names_locations = self.wants(Feature::ExplicitLocation, 70);
        for location in 0..count {
            let semantic = format!("TEXCOORD{}", WIDEST * location);
            let (mut variable, ty) = self.draw_varying("in", &semantic, stage == Stage::Pixel);
            if names_locations {
                variable
                    .attributes
                    .push(build::attribute("vk::location", vec![build::int((WIDEST * (count - location)).into())]));
            }
            self.give(&semantic, [&ty]);
            self.add_input(variable, ty, entry);
        }
        if stage == Stage::Pixel && self.has_quad_calls() {
            self.vary_across_quad(names_locations.then_some(WIDEST * (count + 1)), entry);
        }
        for (variable, ty) in if stage == Stage::Pixel { self.draw_distances("in") } else { Vec::new() } {
            self.give(&variable.semantic.as_ref().expect("it has one").text, [&ty]);
            self.add_input(variable, ty, entry);
        }
    }

    /// Declares an input that differs from pixel to pixel, and takes derivatives of it. Nothing else reads it.
    fn vary_across_quad(&mut self, location: Option<u32>, entry: &mut Entry) {
        let mut variable = with_semantic(&Num::named("float4").into(), VARYING, "VARYING");
        variable
            .attributes
            .extend(location.map(|location| build::attribute("vk::location", vec![build::int(location.into())])));
        entry.parameters.push(variable);
        let mut eighths = |least, most| {
            Line::new(
                "VARYING",
                (0..4).map(|_| Value::Float(f64::from(self.dice.between(least, most)) / 8.0)).collect(),
            )
        };
        let (own, across, down) = (eighths(8, 40), eighths(1, 8), eighths(9, 16));
        self.module.header.inputs.push(own);
        self.module.header.gradients = [vec![across], vec![down]];
        self.quad_statements(build::name(VARYING));
    }

    fn draw_varying(&mut self, prefix: &'static str, semantic: &str, is_interpolated: bool) -> (Variable, Ty) {
        let is_target = prefix == "out" && self.options.stage == Stage::Pixel;
        let wide = (!is_target && self.wants(Feature::WideStageData, 50)).then(|| self.draw_wide_data()).flatten();
        let ty = wide.unwrap_or_else(|| {
            let shape = vector_or_scalar(self.dice.between(1, 4));
            let scalar = self.dice.pick(&[Scalar::F32, Scalar::F32, Scalar::U32, Scalar::I32]);
            self.with_stored_range(scalar, shape).into()
        });
        let (name, is_float) = (
            self.fresh(prefix),
            ty.innermost().num().is_some_and(|num| matches!(num.scalar, Scalar::F16 | Scalar::F32)),
        );
        let modifiers = match (is_interpolated, !is_float) {
            (false, _) => Vec::new(),
            (true, true) => vec![Modifier::NoInterpolation],
            (true, false) => self.draw_interpolation(),
        };
        (Variable { modifiers, ..with_semantic(&ty, &name, semantic) }, ty)
    }

    /// Any number or array of numbers that fits in [`WIDEST`] locations.
    fn draw_wide_data(&mut self) -> Option<Ty> {
        let is_long = self.wants(Feature::StageData64, 25);
        self.draw_type(0, |_, ty| {
            ty.innermost().num().filter(|num| (num.scalar.bytes() == 8) == is_long).is_some_and(|num| {
                let (length, each) = stage_vector(num.scalar, num.shape);
                ty.facts().scalars / u32::from(length) * each <= WIDEST
            })
        })
    }

    /// Clip and cull distances, in any order.
    fn draw_distances(&mut self, prefix: &'static str) -> Vec<(Variable, Ty)> {
        let mut distances = Vec::new();
        for semantic in ["SV_ClipDistance0", "SV_ClipDistance1", "SV_CullDistance0", "SV_CullDistance1"] {
            if self.wants(Feature::ClipDistance, 40) {
                let shape = vector_or_scalar(self.dice.between(1, 2));
                let ty = self.with_stored_range(Scalar::F32, shape).into();
                let variable = with_semantic(&ty, &self.fresh(prefix), semantic);
                distances.insert(self.dice.below(distances.len() as u32 + 1) as usize, (variable, ty));
            }
        }
        distances
    }

    /// For floats.
    pub fn draw_interpolation(&mut self) -> Vec<Modifier> {
        use Modifier::{Centroid, Linear, NoInterpolation, NoPerspective, Sample};
        let choices: [&[Modifier]; 7] = [
            &[NoInterpolation],
            &[NoPerspective],
            &[Centroid],
            &[Sample],
            &[NoPerspective, Centroid],
            &[NoPerspective, Sample],
            &[Linear, Centroid],
        ];
        if self.wants(Feature::Interpolation, 70) { self.dice.pick(&choices).into() } else { Vec::new() }
    }

    fn draw_outputs(&mut self, entry: &mut Entry) {
        let (first, others) = match self.options.stage {
            Stage::Vertex => ("SV_Position", "COLOR"),
            Stage::Pixel => ("SV_Target0", "SV_Target"),
            _ => return,
        };
        let num = self.with_stored_range(Scalar::F32, Shape::Vector(4));
        let mut outputs = vec![(with_semantic(&num.into(), &self.fresh("out"), first), Ty::from(num))];
        let is_gathered = self.has(Feature::AggregateCopy) && self.wants(Feature::StageStruct, 60);
        for index in 1..=if is_gathered || self.has(Feature::OutParameter) { self.dice.below(3) } else { 0 } {
            let is_vertex = self.options.stage == Stage::Vertex;
            let semantic = format!("{others}{}", if is_vertex { WIDEST * index } else { index });
            outputs.push(self.draw_varying("out", &semantic, is_vertex));
        }
        if self.options.stage == Stage::Vertex && (is_gathered || self.has(Feature::OutParameter)) {
            outputs.extend(self.draw_distances("out"));
        }
        let has_room = self.options.stage == Stage::Pixel && (is_gathered || self.has(Feature::OutParameter));
        if has_room && self.wants(Feature::DepthOutput, 90) {
            let num = Num { scalar: Scalar::F32, shape: Shape::Scalar, range: Range::BIT };
            outputs.push((with_semantic(&num.into(), &self.fresh("out"), "SV_Depth"), num.into()));
        }
        let result = match is_gathered {
            true => build::variable(
                self.interface_struct("Outputs", outputs.iter().map(|it| it.0.clone()).collect()),
                OUTPUTS,
                None,
            ),
            false => outputs[0].0.clone(),
        };
        self.emit(Variable { semantic: None, ..result.clone() });
        entry.result = Some(result);
        for (index, (mut variable, ty)) in outputs.into_iter().enumerate() {
            let mut view = self.local(&variable.name.text, ty);
            if is_gathered {
                view.root = Root::Variable(build::member(build::name(OUTPUTS), variable.name.text.as_str()));
            } else if index > 0 {
                variable.modifiers.push(Modifier::Out);
                entry.parameters.push(variable);
            }
            self.add_output(view);
        }
        if self.wants(Feature::BuiltinOutput, 90) {
            self.declare_output_builtin();
        }
    }

    fn declare_output_builtin(&mut self) {
        let number = |scalar| Ty::Num(Num { scalar, shape: Shape::Scalar, range: Range::BYTE });
        let (id, name, ty) = match self.options.stage {
            Stage::Vertex => (BuiltIn::PointSize, "pointSize", number(Scalar::F32)),
            _ if self.has(Feature::Array) => (BuiltIn::SampleMask, "coverage", Ty::array(number(Scalar::U32), 1)),
            _ => return,
        };
        self.module.globals.push(declared_builtin(id, &ty, name, false).into());
        let view = self.global(name, ty, Space::Output);
        self.add_output(view);
    }

    pub fn add_output(&mut self, view: View) {
        let view = Rc::new(View { is_output: true, ..view });
        self.fill(Place::whole(&view));
        self.bring_into_scope(view);
    }
}
