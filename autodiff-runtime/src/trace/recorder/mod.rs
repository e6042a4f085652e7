//! Builds a trace from the statements that the traced bodies report.

mod calls;
mod finish;

use super::content::{Content, Source, Step};
use super::graph::{Group, GroupKind, ancestors};
use super::{Node, Operand, SourceLine, Values};
use alloc::{
    collections::BTreeMap,
    rc::Rc,
    string::{String, ToString},
    vec::Vec,
};
use core::any::Any;

/// One call of a function, and the loop of it that is running.
#[derive(Clone, Copy)]
pub struct Scope {
    pub(in crate::trace) frame: usize,
    pub(in crate::trace) group: usize,
}

/// What the macro knows of a function or a closure. Its variables go by number.
pub struct Function {
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub parameters: &'static [u32],
    /// The variable that holds what a closure captures.
    pub captures: Option<u32>,
    /// The variables that the user named, in order, with their lines.
    pub names: &'static [(u32, &'static str, u32)],
}

impl Function {
    fn at(&self, line: u32) -> SourceLine {
        SourceLine {
            function: self.name,
            file: self.file,
            line,
        }
    }

    fn name_of(&self, variable: u32) -> Option<(&'static str, u32)> {
        let at = self
            .names
            .binary_search_by_key(&variable, |named| named.0)
            .ok()?;
        Some((self.names[at].1, self.names[at].2))
    }
}

/// A variable, and a path into it.
pub type Place<'a> = (u32, &'a [Step]);

/// A statement of a function, and 0 for its result or one more than the position of an argument that it writes.
pub type Site = (u32, usize);

/// Where its derivative is, and the floats that were seen in it.
pub struct Argument<'a>(pub Option<Place<'a>>, pub Content);

/// `to = from`, or with an `operation`, `to += from` or `to -= from`.
pub struct Transfer<'a> {
    pub to: Place<'a>,
    pub from: Option<Place<'a>>,
    pub operation: Option<(&'static str, u32)>,
    pub empties_source: bool,
    /// What `to` holds afterwards, if this is an assignment of the user's.
    pub assigned: Option<Content>,
}

/// One call of a function.
struct Frame {
    function: &'static Function,
    /// For each named variable, how many groups lie around its declaration.
    depths: BTreeMap<u32, usize>,
    contents: BTreeMap<u32, Content>,
    /// The current one of `Recorder::lives` for each named variable.
    lives: BTreeMap<u32, usize>,
    /// For each site, what every run of it wants an adjoint for. The backward sweep takes the last first.
    waiting: BTreeMap<Site, Vec<Receivers>>,
    /// The node whose statement is being run backward.
    pulling: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct Receivers {
    node: Option<usize>,
    write: Option<usize>,
}

/// A `Variable` in the making.
struct Life {
    name: &'static str,
    location: SourceLine,
    depth: usize,
    content: Content,
    /// Whether it has the gradients of the nodes that made it, for want of an adjoint of its own.
    is_borrowed: bool,
    /// An earlier life, whose gradient it has where it was not written.
    continues: Option<usize>,
}

/// A part of a named variable was written, and this was its adjoint.
struct Write {
    life: usize,
    path: Vec<Step>,
    adjoint: Content,
}

type OwnedPlace = (u32, Vec<Step>);

/// A call that has not returned yet.
#[derive(Default)]
struct OpenCall {
    /// `None` for the traced call itself.
    caller: Option<Scope>,
    operation: (&'static str, u32),
    /// A traced callee leaves them as they are when it returns.
    arguments: Vec<Content>,
    places: Vec<Option<OwnedPlace>>,
    /// What the callee captures, if it is a closure, and where the caller keeps that.
    captures: Content,
    place_of_captures: Option<OwnedPlace>,
    /// One bit for each argument behind a `&mut`.
    written: u32,
    /// One bit for each closure, which may write what it captures.
    closures: u32,
    /// From a traced callee.
    result: Option<Content>,
    /// What the closure of a method such as `map` has returned so far, by position.
    mapped: Option<Content>,
    /// For the traced call, the nodes of each input.
    inputs: Vec<Content>,
}

#[derive(Default)]
pub struct Recorder {
    nodes: Vec<Node>,
    /// The value and the adjoint of each node, part by part.
    details: Vec<(Content, Content)>,
    groups: Vec<Group>,
    frames: Vec<Frame>,
    calls: Vec<OpenCall>,
    lives: Vec<Life>,
    writes: Vec<Write>,
    /// The first node to spoil a gradient, the operand whose it was, and that gradient.
    spoiled: Option<(usize, usize, Values)>,
    pub sweeps: Vec<Rc<dyn Any>>,
}

impl Recorder {
    fn add_group(&mut self, kind: GroupKind, parent: Option<usize>, location: SourceLine) -> usize {
        self.groups.push(Group {
            kind,
            parent,
            location,
        });
        self.groups.len() - 1
    }

    pub fn repeat(&mut self, scope: Scope, line: u32) -> Scope {
        let location = self.frames[scope.frame].function.at(line);
        Scope {
            group: self.add_group(GroupKind::Loop, Some(scope.group), location),
            ..scope
        }
    }

    /// Adds a node, and returns `seen` as made by it.
    fn add_node(
        &mut self,
        group: usize,
        (operation, location): (&'static str, SourceLine),
        operands: Vec<Operand>,
        seen: &Content,
    ) -> Content {
        let (node, value, gradient) = (self.nodes.len(), seen.values(), Values::default());
        let is_seen = !value.is_empty();
        self.nodes.push(Node {
            operation,
            name: None,
            location,
            operands,
            value,
            gradient,
            group,
        });
        self.details.push((seen.clone(), Content::default()));
        let made = |path: &[Step]| {
            Content::made_by(
                [Source {
                    node,
                    path: path.into(),
                }]
                .into(),
            )
        };
        if !is_seen {
            return made(&[]);
        }
        seen.map_leaves(&mut |path, leaf| made(path).holding(leaf))
    }

    /// Like `add_node`, unless all operands are constants: a callee does not know which of its arguments are.
    fn operate(
        &mut self,
        scope: Scope,
        (operation, line): (&'static str, u32),
        operands: Vec<Operand>,
        seen: Content,
    ) -> (Option<usize>, Content) {
        if operands.iter().all(|operand| operand.sources.is_empty()) {
            return (None, seen);
        }
        let location = self.frames[scope.frame].function.at(line);
        (
            Some(self.nodes.len()),
            self.add_node(scope.group, (operation, location), operands, &seen),
        )
    }

    fn read(&self, scope: Scope, (variable, path): Place<'_>) -> Content {
        let content = self.frames[scope.frame].contents.get(&variable);
        content.map(|whole| whole.at(path)).unwrap_or_default()
    }

    /// Changes only what a place holds; [`Self::store`] also records the write.
    fn put(&mut self, scope: Scope, (variable, path): Place<'_>, content: Content) {
        let contents = &mut self.frames[scope.frame].contents;
        contents.entry(variable).or_default().set(path, content);
    }

    fn argument(&self, scope: Scope, Argument(place, seen): &Argument<'_>) -> Content {
        let content = place
            .map(|place| self.read(scope, place))
            .unwrap_or_default();
        self.narrowed(content.holding(seen))
    }

    /// A float comes from one node. Where the path to it was not known, its value tells which.
    fn narrowed(&self, mut content: Content) -> Content {
        let Some(value) = content.floats.clone().filter(|_| content.sources.len() > 1) else {
            return content;
        };
        let made = |source: &Source| self.details[source.node].0.at(&source.path).floats;
        let is_it = |made: Rc<Values>| {
            made.iter()
                .map(|float| float.to_bits())
                .eq(value.iter().map(|float| float.to_bits()))
        };
        match content
            .sources
            .iter()
            .rfind(|source| made(source).is_some_and(is_it))
        {
            Some(source) => content.sources = [source.clone()].into(),
            None => content.sources.retain(|source| made(source).is_none()),
        }
        content
    }

    fn wait(&mut self, scope: Scope, site: Option<Site>, receivers: Receivers) {
        if let Some(site) = site {
            self.frames[scope.frame]
                .waiting
                .entry(site)
                .or_default()
                .push(receivers);
        }
    }

    /// Fixes the value of a variable's life.
    fn end_life(&mut self, scope: Scope, variable: u32) {
        if let Some(life) = self.frames[scope.frame].lives.remove(&variable) {
            self.lives[life].content = self.read(scope, (variable, &[]));
        }
    }

    fn begin_life(
        &mut self,
        scope: Scope,
        variable: u32,
        content: Content,
        is_borrowed: bool,
    ) -> Option<usize> {
        let Frame {
            function,
            ref mut depths,
            ..
        } = self.frames[scope.frame];
        let (name, line) = function.name_of(variable)?;
        let depth = *depths
            .entry(variable)
            .or_insert_with(|| ancestors(&self.groups, scope.group).count());
        self.lives.push(Life {
            name,
            location: function.at(line),
            depth,
            content,
            is_borrowed,
            continues: None,
        });
        Some(self.lives.len() - 1)
    }

    fn add_write(&mut self, life: usize, path: &[Step]) -> usize {
        self.writes.push(Write {
            life,
            path: path.into(),
            adjoint: Content::default(),
        });
        self.writes.len() - 1
    }

    /// Gives the nodes in `content` that have no name yet the name of this place.
    fn christen(&mut self, name: &str, path: &[Step], content: &Content) {
        content.for_each_leaf(&mut |rest, leaf| {
            if let [Source { node, path: within }] = &leaf.sources[..]
                && let Some(rest) = rest.strip_suffix(&within[..])
            {
                let steps = path.iter().chain(rest).map(Step::to_string);
                self.nodes[*node].name.get_or_insert_with(|| {
                    [name.into()].into_iter().chain(steps).collect::<String>()
                });
            }
        });
    }

    /// Puts `content` in a place. If that `renews` a whole variable, it begins another life.
    fn store(
        &mut self,
        scope: Scope,
        (variable, path): Place<'_>,
        content: Content,
        renews: bool,
    ) -> Option<usize> {
        let current = self.frames[scope.frame].lives.get(&variable).copied();
        let renews = renews && path.is_empty();
        let life = match current {
            Some(life) if !renews && !self.lives[life].is_borrowed => Some(life),
            _ => {
                self.end_life(scope, variable);
                self.begin_life(scope, variable, Content::default(), false)
            }
        };
        if let Some(life) = life {
            // The parts of a parameter that are not written keep the gradient that they came with.
            if current.is_some_and(|earlier| self.lives[earlier].is_borrowed) && !path.is_empty() {
                self.lives[life].continues = current;
            }
            self.frames[scope.frame].lives.insert(variable, life);
            self.christen(self.lives[life].name, path, &content);
        }
        self.put(scope, (variable, path), content);
        Some(self.add_write(life?, path))
    }

    pub fn define(&mut self, scope: Scope, site: Option<Site>, variable: u32, seen: Content) {
        let write = self.store(scope, (variable, &[]), seen, true);
        self.wait(scope, site, Receivers { node: None, write });
    }

    pub fn alias(
        &mut self,
        scope: Scope,
        site: Option<Site>,
        variable: u32,
        place: Place<'_>,
        seen: &Content,
    ) {
        let content = self.narrowed(self.read(scope, place).holding(seen));
        let life = self.begin_life(scope, variable, content.clone(), site.is_none());
        if let Some(life) = life {
            self.christen(self.lives[life].name, &[], &content);
        }
        let write = life
            .filter(|_| site.is_some())
            .map(|life| self.add_write(life, &[]));
        self.wait(scope, site, Receivers { node: None, write });
    }

    pub fn refresh(&mut self, scope: Scope, place: Place<'_>, seen: &Content) {
        let content = self.read(scope, place).holding(seen);
        self.put(scope, place, content);
    }

    pub fn flow(&mut self, scope: Scope, site: Option<Site>, transfer: Transfer<'_>) {
        let Transfer {
            to,
            from,
            operation,
            empties_source,
            assigned,
        } = transfer;
        let (before, renews) = (self.read(scope, to), assigned.is_some());
        let incoming = from.map(|from| self.read(scope, from)).unwrap_or_default();
        if let Some(from) = from.filter(|from| empties_source && !from.1.contains(&Step::Somewhere))
        {
            let left = incoming.map_leaves(&mut |_, leaf| Content::leaf(leaf.values()));
            self.put(scope, from, left);
        }
        let (node, content) = match (operation, assigned) {
            (Some(operation), assigned) => {
                let operands =
                    [self.narrowed(before), incoming].map(|operand| Operand::of(&operand));
                self.operate(
                    scope,
                    operation,
                    operands.into(),
                    assigned.unwrap_or_default(),
                )
            }
            (None, Some(seen)) => (None, self.narrowed(incoming.holding(&seen))),
            // This fills the shadow of a new variable, whose floats have been seen already.
            (None, None) if to.1.is_empty() || incoming.values().is_empty() => {
                (None, self.narrowed(incoming.holding(&before)))
            }
            (None, None) => (None, incoming),
        };
        let write = self.store(scope, to, content, renews);
        self.wait(scope, site, Receivers { node, write });
    }

    pub fn scalar(
        &mut self,
        scope: Scope,
        site: Site,
        operation: (&'static str, u32),
        operands: &[Argument<'_>],
        result: u32,
        seen: Content,
    ) {
        let operands = operands
            .iter()
            .map(|operand| Operand::of(&self.argument(scope, operand)))
            .collect();
        let (node, content) = self.operate(scope, operation, operands, seen);
        let write = self.store(scope, (result, &[]), content, true);
        self.wait(scope, Some(site), Receivers { node, write });
    }

    pub fn adjoint(&mut self, scope: Scope, site: Site, read: impl FnOnce() -> Content) {
        let frame = &mut self.frames[scope.frame];
        let Receivers { node, write } = frame
            .waiting
            .get_mut(&site)
            .and_then(Vec::pop)
            .unwrap_or_default();
        frame.pulling = node.or(frame.pulling.filter(|_| site.1 > 0));
        if node.or(write).is_none() {
            return;
        }
        let adjoint = read();
        if let Some(write) = write {
            self.writes[write].adjoint = adjoint.clone();
        }
        if let Some(node) = node {
            self.details[node].1 = adjoint;
        }
    }

    pub fn pulled(&mut self, scope: Scope, operand: usize, read: impl FnOnce() -> Content) {
        let Some(node) = self.frames[scope.frame]
            .pulling
            .filter(|_| self.spoiled.is_none())
        else {
            return;
        };
        // The adjoint of a constant is thrown away, whatever it is.
        if self.nodes[node]
            .operands
            .get(operand)
            .is_some_and(|operand| !operand.sources.is_empty())
        {
            let adjoint = read().values();
            self.spoiled = (!adjoint.are_finite()).then_some((node, operand, adjoint));
        }
    }
}

impl Operand {
    fn of(content: &Content) -> Self {
        let mut sources: Vec<usize> = content
            .all_sources()
            .iter()
            .map(|source| source.node)
            .collect();
        sources.dedup();
        Self {
            value: content.values(),
            sources,
        }
    }
}
