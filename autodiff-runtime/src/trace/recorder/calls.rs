//! Calls. One whose callee reports its own statements adds no node; any other is an operation.

use super::{Argument, Frame, Function, OpenCall, Place, Receivers, Recorder, Scope, Site};
use crate::protocol::Turn;
use crate::trace::content::{Content, Step};
use crate::trace::graph::GroupKind;
use crate::trace::{Node, Operand};
use alloc::{collections::BTreeMap, vec::Vec};

impl Recorder {
    pub fn new(function: &'static Function, inputs: Vec<Option<(&'static str, Content)>>) -> Self {
        let (mut recorder, location) = (Self::default(), function.at(function.line));
        let root = recorder.add_group(GroupKind::Call(function.name), None, location);
        let mut add_input = |(name, seen): (&str, Content)| {
            let group = recorder.add_group(GroupKind::Input, Some(root), location);
            let nodes = seen.map_leaves(&mut |_, leaf| {
                recorder.add_node(group, (Node::INPUT, location), Vec::new(), leaf)
            });
            recorder.christen(name, &[], &nodes);
            nodes
        };
        let inputs: Vec<Content> = inputs
            .into_iter()
            .map(|input| input.map(&mut add_input).unwrap_or_default())
            .collect();
        let (arguments, operation) = (inputs.clone(), (function.name, function.line));
        recorder.calls.push(OpenCall {
            arguments,
            inputs,
            operation,
            ..OpenCall::default()
        });
        recorder
    }

    pub fn input_adjoint(&mut self, position: usize, adjoint: &Content) {
        self.calls[0].inputs[position].for_each_leaf(&mut |path, leaf| {
            self.details[leaf.sources[0].node].1 = adjoint.at(path);
        });
    }

    fn open_call(&mut self) -> &mut OpenCall {
        self.calls.last_mut().expect("the traced call stays open")
    }

    pub fn call(
        &mut self,
        scope: Scope,
        operation: (&'static str, u32),
        arguments: &[Argument<'_>],
        captures: Option<Place<'_>>,
    ) {
        let owned = |(variable, path): Place<'_>| (variable, path.to_vec());
        self.calls.push(OpenCall {
            caller: Some(scope),
            operation,
            arguments: arguments
                .iter()
                .map(|argument| self.argument(scope, argument))
                .collect(),
            places: arguments
                .iter()
                .map(|argument| argument.0.map(owned))
                .collect(),
            captures: captures
                .map(|place| self.read(scope, place))
                .unwrap_or_default(),
            place_of_captures: captures.map(owned),
            ..OpenCall::default()
        });
    }

    /// The open call is a method of the runtime, which now calls the closure that is its last argument.
    pub fn begin_turn(&mut self, turn: Turn) {
        let method = self.open_call();
        let (closure, others) = method.arguments.split_last().expect("it takes a closure");
        let item = |position| others[0].at(&[Step::Index(position)]);
        let call = OpenCall {
            caller: method.caller,
            operation: method.operation,
            arguments: match turn {
                Turn::Build(_) => Vec::new(),
                Turn::Map(position) => [item(position)].into(),
                Turn::Fold(position) => [others[1].clone(), item(position)].into(),
            },
            captures: closure.clone(),
            ..OpenCall::default()
        };
        self.calls.push(call);
    }

    pub fn end_turn(&mut self, turn: Turn) {
        let call = self.calls.pop().expect("the turn was begun");
        let (method, result) = (self.open_call(), call.result.unwrap_or_default());
        *method.arguments.last_mut().expect("it takes a closure") = call.captures;
        match turn {
            Turn::Build(position) | Turn::Map(position) => method
                .mapped
                .get_or_insert_default()
                .set(&[Step::Index(position)], result),
            Turn::Fold(_) => (method.arguments[1], method.result) = (result.clone(), Some(result)),
        }
    }

    pub fn note_written(&mut self, written: u32, closures: u32) {
        let call = self.open_call();
        (call.written, call.closures) = (written, closures);
    }

    pub fn enter(&mut self, function: &'static Function) -> Scope {
        let call = self.open_call();
        let (caller, line, arguments) = (call.caller, call.operation.1, call.arguments.clone());
        let captures = function.captures.map(|own| (own, call.captures.clone()));
        let group = caller.map_or(0, |caller| {
            let location = self.frames[caller.frame].function.at(line);
            self.add_group(GroupKind::Call(function.name), Some(caller.group), location)
        });
        let scope = Scope {
            frame: self.frames.len(),
            group,
        };
        let contents = function
            .parameters
            .iter()
            .copied()
            .zip(arguments)
            .chain(captures)
            .collect();
        self.frames.push(Frame {
            function,
            contents,
            depths: BTreeMap::new(),
            lives: BTreeMap::new(),
            waiting: BTreeMap::new(),
            pulling: None,
        });
        for &parameter in function.parameters {
            if let Some(life) = self.begin_life(scope, parameter, Content::default(), true) {
                self.frames[scope.frame].lives.insert(parameter, life);
            }
        }
        scope
    }

    pub fn leave(&mut self, scope: Scope, result: u32) {
        while let Some((&variable, _)) = self.frames[scope.frame].lives.first_key_value() {
            self.end_life(scope, variable);
        }
        let frame = &mut self.frames[scope.frame];
        let (function, contents) = (frame.function, core::mem::take(&mut frame.contents));
        let content = |variable: &u32| contents.get(variable).cloned().unwrap_or_default();
        let call = self.open_call();
        call.result = Some(content(&result));
        for (argument, parameter) in call.arguments.iter_mut().zip(function.parameters) {
            *argument = content(parameter);
        }
        if let Some(own) = function.captures {
            call.captures = content(&own);
        }
    }

    pub fn returned(
        &mut self,
        scope: Scope,
        site: Site,
        result: u32,
        seen: Content,
        assigned: Content,
    ) {
        let mut call = self.calls.pop().expect("the call was reported");
        if let Some(mapped) = call.mapped.take() {
            let is_in_place = call.written & 1 == 1;
            let result = call.result.insert(Content::default());
            *(if is_in_place {
                &mut call.arguments[0]
            } else {
                result
            }) = mapped;
        }
        let operands: Vec<Operand> = match call.result {
            Some(_) => Vec::new(),
            None => call.arguments.iter().map(Operand::of).collect(),
        };
        if let Some((variable, path)) = call.place_of_captures {
            self.put(scope, (variable, &path), call.captures);
        }
        let renews = !assigned.values().is_empty();
        for (position, (place, after)) in call.places.iter().zip(call.arguments).enumerate() {
            let Some((variable, path)) = place else {
                continue;
            };
            let (mut receivers, place) = (Receivers::default(), (*variable, &path[..]));
            if call.written >> position & 1 == 1 {
                let content;
                (receivers.node, content) = match call.result {
                    Some(_) => (None, after.holding(&assigned)),
                    None => self.operate(scope, call.operation, operands.clone(), assigned.clone()),
                };
                receivers.write = self.store(scope, place, content, renews);
            } else if call.closures >> position & 1 == 1 {
                self.put(scope, place, after);
            }
            self.wait(scope, Some((site.0, position + 1)), receivers);
        }
        let (node, content) = match call.result {
            Some(content) => (None, content.holding(&seen)),
            None if seen.values().is_empty() => (None, seen),
            None => self.operate(scope, call.operation, operands, seen),
        };
        let write = self.store(scope, (result, &[]), content, true);
        self.wait(scope, Some(site), Receivers { node, write });
    }
}
