//! Memory that is reached by device address. Each region has one route, since device pointers are `restrict`.

use hlslsmith_hlsl::case::{Line, Region, Value};
use hlslsmith_hlsl::features::Feature;
use hlslsmith_hlsl::syntax::ast::{ConstantBlock, Expr, Modifier, Struct, TemplateArgument, TypeName, Variable};
use hlslsmith_hlsl::syntax::build;
use hlslsmith_hlsl::types::Space;

use crate::place::{Handle, HandleKind, Rights, Root, Table, View};
use crate::state::Generator;
use crate::types::{Contents, Num, Ty};

const LINK: &str = "to";
const NODES: u32 = 3;

/// A ring of nodes.
#[derive(Clone)]
pub(super) struct List {
    pointer: TypeName,
    head: Expr,
    /// Of the first node's value.
    view: View,
}

pub fn device_pointer(to: TypeName, alignment: Option<u32>) -> TypeName {
    let alignment = alignment.map(|bytes| TemplateArgument::Value(build::int(bytes.into())));
    build::template("vk::BufferPointer", [TemplateArgument::Type(to)].into_iter().chain(alignment).collect()).into()
}

fn address(region: &str, element: u32) -> Value {
    Value::Address { region: region.into(), element, bytes: 0 }
}

fn node_member(pointer: Expr, member: &str) -> Expr {
    build::member(build::method_call(pointer, "Get", Vec::new()), member)
}

impl Generator {
    /// A region with elements for each thread: its name, its element, and how many each thread has.
    fn draw_region(&mut self, most_per_thread: u32) -> Option<(String, Ty, u32)> {
        let suits = |g: &Generator, ty: &Ty| {
            let has_plain_name =
                ty.record().is_none_or(|record| !record.is_template && !record.facts.has(Contents::OFFSETS));
            let is_loadable = !ty.is_aggregate() || g.has(Feature::AggregateCopy);
            // A bare matrix has nowhere to keep its layout.
            let is_bare = ty.is_array() || ty.num().is_some_and(|num| num.is_matrix()) || matches!(ty, Ty::Enum(_));
            has_plain_name && is_loadable && !is_bare && g.can_lay_out(ty)
        };
        let (element, per_thread) = (self.draw_type(70, suits)?, self.dice.between(1, most_per_thread));
        let (name, count) = (self.fresh("heap"), per_thread * self.grid.invocations());
        let type_name = element.record().map_or_else(|| element.name().to_string(), |record| record.full_name.clone());
        self.module.header.regions.push(Region::new(&name, type_name, count));
        self.give(&name, [&Ty::array(element.clone(), count)]);
        Some((name, element, per_thread))
    }

    /// Declares a buffer of `entry`, with the address of each element of `region`.
    fn address_table(&mut self, entry: TypeName, region: &str, count: u32) -> Expr {
        let (name, is_read_only) = (self.fresh("table"), self.has(Feature::StructuredBuffer));
        let class = if is_read_only { "StructuredBuffer" } else { "RWStructuredBuffer" };
        let ty = build::template(class, vec![TemplateArgument::Type(entry)]).into();
        self.declare_resource(ty, &name, if is_read_only { 't' } else { 'u' });
        self.give_size(&name, count as usize);
        let turn = self.dice.below(count);
        self.module
            .header
            .inputs
            .push(Line::new(&name, (0..count).map(|at| address(region, (at + turn) % count)).collect()));
        build::name(name.as_str())
    }

    fn declare_struct(&mut self, name: &str, members: Vec<Variable>) {
        let members = Some(members.into_iter().map(Into::into).collect());
        self.module.globals.push(Struct { name: name.into(), members, ..Struct::default() }.into());
    }

    fn add_region(&mut self, name: &str, element: Ty, per_thread: u32, handle: Handle, weight: u32) {
        let ty =
            if handle.table.is_some() { Ty::array(element, per_thread * self.grid.invocations()) } else { element };
        let view = View { root: Root::Handle(handle), is_output: true, weight, ..self.global(name, ty, Space::Device) };
        self.share_between_groups(view, 0, per_thread);
    }

    pub(super) fn raw_addresses(&mut self) -> Option<()> {
        let (region, element, per_thread) = self.draw_region(2)?;
        let ty = build::ty("uint64_t");
        let expr = self.address_table(ty.clone(), &region, per_thread * self.grid.invocations());
        let (level, table) = (element.facts().level, Some(Table::Elements));
        self.add_region(
            &region,
            element,
            per_thread,
            Handle { kind: HandleKind::Address, ty, level, expr, table, layout: None },
            4,
        );
        Some(())
    }

    pub(super) fn device_pointers(&mut self) -> Option<()> {
        let is_single = self.grid.invocations() == 1 && self.wants(Feature::CBuffer, 40);
        let (region, element, per_thread) = self.draw_region(if is_single { 1 } else { 2 })?;
        let count = per_thread * self.grid.invocations();
        let alignment = self.dice.chance(40).then(|| element.facts().alignment);
        let ty = device_pointer(element.name(), alignment);
        let (expr, table) = if is_single {
            (self.pointer_in_block(ty.clone(), &region), None)
        } else if self.has(Feature::BufferStruct) && self.dice.chance(70) {
            let link = self.fresh("Link");
            self.declare_struct(&link, vec![build::variable(ty.clone(), LINK, None)]);
            (self.address_table(build::ty(&link), &region, count), Some(Table::Members(LINK.into())))
        } else {
            (self.address_table(build::ty("uint64_t"), &region, count), Some(Table::Addresses))
        };
        // Each use of the constructor would make another `restrict` pointer, so these are only ever borrowed.
        let weight = if matches!(table, Some(Table::Addresses)) { 0 } else { 5 };
        let handle = Handle { kind: HandleKind::Device, ty, level: element.facts().level, expr, table, layout: None };
        self.add_region(&region, element, per_thread, handle, weight);
        Some(())
    }

    /// A struct that starts as zeros, though SPIR-V has no constant for the pointer in it. Only its number is used.
    pub(super) fn static_with_pointer(&mut self) -> Option<()> {
        let (ty, name) = (self.fresh("Slot"), self.fresh("slot"));
        let members = [(device_pointer(build::ty("uint"), None), LINK), (build::ty("uint"), "count")];
        self.declare_struct(&ty, members.map(|(ty, name)| build::variable(ty, name, None)).into());
        let variable = Variable { modifiers: vec![Modifier::Static], ..build::variable(build::ty(&ty), &name, None) };
        self.module.globals.push(variable.into());
        let root = Root::Variable(build::member(build::name(name.as_str()), "count"));
        let view = View { root, ..self.global(&name, Num::uint().into(), Space::Private) };
        self.bring_into_scope(view);
        Some(())
    }

    fn pointer_in_block(&mut self, ty: TypeName, region: &str) -> Expr {
        let (block, name, (attributes, register)) = (self.fresh("Block"), self.fresh("pointer"), self.binding('b'));
        let members = vec![build::variable(ty, &name, None).into()];
        self.module.globals.push(
            ConstantBlock { is_texture: false, attributes, name: block.as_str().into(), register, members }.into(),
        );
        self.module.header.inputs.push(Line::new(block, vec![address(region, 0)]));
        build::name(name.as_str())
    }

    pub(super) fn linked_list(&mut self) -> Option<()> {
        let record_percent = if self.has(Feature::NestedStruct) { 40 } else { 0 };
        let element = self.draw_type(record_percent, |g, ty| g.memory.list.is_none() && g.can_lay_out(ty))?;
        let (pointer, is_next_first) = (device_pointer(build::ty("Node"), None), self.dice.chance(50));
        let mut members = vec![build::variable(element.name(), "value", None)];
        members.insert(usize::from(!is_next_first), build::variable(pointer.clone(), "next", None));
        self.declare_struct("Node", members);
        let mut values = Vec::new();
        for node in 0..NODES {
            let start = values.len();
            self.node(|g| g.draw_input(&element, &mut values));
            values.insert(if is_next_first { start } else { values.len() }, address("nodes", (node + 2) % NODES));
        }
        self.module.header.regions.push(Region::new("nodes", "Node", NODES));
        self.module.header.inputs.push(Line::new("nodes", values));
        let head = match self.has(Feature::CBuffer) {
            true => self.pointer_in_block(pointer.clone(), "nodes"),
            false => {
                let table = self.address_table(build::ty("uint64_t"), "nodes", 1);
                build::call(pointer.path.clone(), vec![build::index(table, build::int(0))])
            }
        };
        // A constructor makes a new pointer each time, and none of them may be written through.
        let rights =
            if self.grid.invocations() == 1 && self.has(Feature::CBuffer) { Rights::Own } else { Rights::Read };
        let view = View { rights, is_output: true, weight: 2, ..self.global("nodes", element, Space::Device) };
        let mut node = head.clone();
        for hops in 0..NODES {
            let root = Root::Variable(node_member(node.clone(), "value"));
            self.bring_into_scope(View { root, key: view.key + u64::from(hops), ..view.clone() });
            node = node_member(node, "next");
        }
        self.memory.list = Some(List { pointer, head, view });
        Some(())
    }

    /// A loop whose pointer moves from node to node.
    pub fn walk_list(&mut self) -> Option<()> {
        let List { pointer, head, view } = self.memory.list.clone().filter(|_| self.is_top_level())?;
        self.memory.list = None;
        self.borrowing(view.object, |g, object| {
            let (name, trips) = (g.fresh("cursor"), g.dice.between(2, 4));
            let cursor = build::name(name.as_str());
            g.emit(build::variable(pointer, &name, Some(head)));
            g.counted_loop(trips, |g, _, through| {
                g.emit(build::assign(cursor.clone(), node_member(cursor.clone(), "next")));
                let root = Root::Variable(node_member(cursor, "value"));
                let view =
                    g.bring_into_scope(View { root, object, through, is_global: false, weight: 10, ..view }).view;
                g.exercise(&view);
                g.statements(1);
            });
        });
        Some(())
    }
}
