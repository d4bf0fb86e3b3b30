//! The module's top level, and the three directives that have fields of their own.

use super::{Refusal, Result, operand, statement};
use crate::ptx::{Node, NodeKind, Tree};
use crate::ptx_ir::{AddressSize, Module, Target, Version};

pub(in crate::ptx_ir) fn module(tree: &Tree<'_>) -> Result<Module> {
    let (mut version, mut target, mut address_size) = (None, None, None);
    let mut directives = Vec::new();
    for node in tree.root().children() {
        match name_and_value(node) {
            Some((".version", value)) if version.is_none() => version = Some(read_version(value)?),
            Some((".address_size", value)) if address_size.is_none() => {
                address_size = Some(read_address_size(value)?);
            }
            Some((".target", value)) if target.is_none() => {
                target = Some(Target(value.word().to_owned()));
                // The original skips a second word, and refuses a third.
                if node.children_of_kind(NodeKind::Name).count() > 2 {
                    directives.push(statement::other_directive(node));
                }
            }
            _ => statement::directives(node, &mut |directive| directives.push(directive))?,
        }
    }
    let missing = |name| {
        let first_word = tree
            .root()
            .descendants()
            .find(|node| node.children().next().is_none());
        Refusal::at(
            first_word.unwrap_or(tree.root()),
            format!("the module has no `{name}`"),
        )
    };
    Ok(Module {
        version: version.ok_or_else(|| missing(".version"))?,
        target: target.ok_or_else(|| missing(".target"))?,
        address_size: address_size.unwrap_or(AddressSize::Bits32),
        directives,
    })
}

fn name_and_value(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    let mut parts = (node.kind() == NodeKind::Directive).then(|| node.children())?;
    Some((parts.next()?.word(), parts.next()?))
}

fn read_version(value: Node<'_>) -> Result<Version> {
    let numbers = value.word().split_once('.');
    numbers
        .and_then(|(major, minor)| {
            Some(Version {
                major: major.parse().ok()?,
                minor: minor.parse().ok()?,
            })
        })
        .ok_or_else(|| Refusal::at(value, "expected a version such as `8.0`"))
}

fn read_address_size(value: Node<'_>) -> Result<AddressSize> {
    match operand::integer(value) {
        Some(32) => Ok(AddressSize::Bits32),
        Some(64) => Ok(AddressSize::Bits64),
        _ => Err(Refusal::at(value, "expected an address size of 32 or 64")),
    }
}
