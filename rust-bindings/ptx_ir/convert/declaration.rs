//! Variables, parameters and functions.

use std::mem;
use std::sync::Arc;

use super::{Refusal, Result, operand, statement, word};
use crate::ptx::{self, Node, NodeKind, Variable};
use crate::ptx_ir::{
    Details, Directive, Function, LinkingDirective, Parameter, StateSpace, Statement, Type,
    VariableDecl,
};

pub(super) fn variables(node: Node<'_>, emit: &mut dyn FnMut(Directive)) -> Result<()> {
    let qualifiers_fit = each_has_a_field(node, |qualifier| match qualifier {
        ".align" => Some(Field::Alignment),
        _ if word::state_space(qualifier).is_some() => Some(Field::Space),
        _ if word::linkage(qualifier).is_some() => Some(Field::Linkage),
        _ => word::declared_type(qualifier).map(|_| Field::Type),
    });
    let mut words = None;
    for variable in node.variables() {
        let variable = variable?;
        emit(Directive::Variable(VariableDecl {
            name: variable.name.to_owned(),
            state_space: variable.state_space.and_then(word::state_space),
            linkage: variable.linkage.and_then(word::linkage),
            ty: element_type(&variable),
            alignment: variable.alignment,
            vector: narrow(variable.range, &variable, "range")?.or(variable.vector),
            array: narrow(variable.element_count, &variable, "array")?,
            init: variable.init.map(operand::operand),
            span: variable.span.clone(),
        }));
        if !qualifiers_fit || dimensions(&variable).count() > 1 {
            let words = words.get_or_insert_with(|| qualifier_words(node));
            emit(Directive::Details(details(&variable, Arc::clone(words))));
        }
    }
    Ok(())
}

pub(super) fn function(function: ptx::Function<'_>) -> Result<Directive> {
    let mut body = Vec::new();
    let qualifiers_fit = each_has_a_field(function.node(), |qualifier| match qualifier {
        ".entry" | ".func" => Some(Field::Space),
        _ => word::linkage(qualifier).map(|_| Field::Linkage),
    });
    if !qualifiers_fit {
        let details = Details {
            name: function.name().to_owned(),
            qualifiers: qualifier_words(function.node()),
            range: None,
            dimensions: Vec::new(),
            init: None,
        };
        body.push(Statement::Directive(Directive::Details(details)));
    }
    let mut convert = |variable: crate::Result<_>| parameter(&variable?, &mut body);
    let return_params = function
        .returns()
        .map(&mut convert)
        .collect::<Result<_>>()?;
    let parameters = function.parameters().map(convert).collect::<Result<_>>()?;
    tuning_directives(function, &mut body)?;
    if let Some(block) = function.body() {
        statement::block(block, &mut body)?;
    }

    let linkage = function.modifiers().find_map(word::linkage);
    let converted = Function {
        link_directive: linkage.or(Some(LinkingDirective::Extern)),
        entry: function.is_kernel(),
        name: function.name().to_owned(),
        parameters,
        return_params,
        body,
    };
    Ok(match function.body() {
        Some(_) => Directive::Function(converted),
        None => Directive::FunctionDecl(converted),
    })
}

/// The original skips three directives in one order and refuses all else, where we keep them all.
fn tuning_directives(function: ptx::Function<'_>, body: &mut Vec<Statement>) -> Result<()> {
    let directives = function
        .node()
        .children()
        .skip_while(|&child| is_qualifier(child));
    let directives = directives.filter(|child| child.kind() == NodeKind::Directive);
    let mut skipped = [".reqntid", ".maxntid", ".minnctapersm"].into_iter();
    if directives
        .clone()
        .all(|node| skipped.any(|name| name == first_word(node)))
    {
        return Ok(());
    }
    for node in directives {
        statement::directives(node, &mut |each| body.push(Statement::Directive(each)))?;
    }
    Ok(())
}

fn parameter(variable: &Variable<'_>, body: &mut Vec<Statement>) -> Result<Parameter> {
    let node = variable.declaration;
    let qualifiers_fit = each_has_a_field(node, |qualifier| match qualifier {
        ".param" | ".reg" => Some(Field::Space),
        ".align" | ".ptr" => Some(Field::Repeatable),
        _ if pointee_space(qualifier).is_some() => Some(Field::PointeeSpace),
        _ => word::declared_type(qualifier).map(|_| Field::Type),
    });
    let plain = variable.range.is_none() && variable.init.is_none();
    if !qualifiers_fit || !plain || dimensions(variable).count() > 1 {
        body.push(Statement::Directive(Directive::Details(Details {
            init: variable.init.map(operand::operand),
            ..details(variable, qualifier_words(node))
        })));
    }
    let align = qualifiers(node).filter(|&qualifier| first_word(qualifier) == ".align");
    let alignment = align
        .last()
        .and_then(|align| align.find_child(NodeKind::Integer));
    let alignment = alignment.map(|number| {
        let value = operand::integer(number).and_then(|value| value.try_into().ok());
        value.ok_or_else(|| Refusal::at(number, "this alignment does not fit in 32 bits"))
    });
    Ok(Parameter {
        name: variable.name.to_owned(),
        ty: element_type(variable),
        array: narrow(variable.element_count, variable, "array")?,
        ptr: qualifiers(node).any(|qualifier| first_word(qualifier) == ".ptr"),
        state_space: qualifiers(node).map(first_word).find_map(pointee_space),
        alignment: alignment.transpose()?,
    })
}

fn pointee_space(qualifier: &str) -> Option<StateSpace> {
    word::state_space(qualifier)
        .filter(|space| !matches!(space, StateSpace::Param | StateSpace::Reg))
}

/// Where a qualifier goes.
enum Field {
    Space,
    PointeeSpace,
    Linkage,
    Type,
    Alignment,
    Repeatable,
}

/// Whether every qualifier has a field, and has it to itself.
fn each_has_a_field(declaration: Node<'_>, field_of: impl Fn(&str) -> Option<Field>) -> bool {
    let mut taken = [false; Field::Repeatable as usize];
    qualifiers(declaration).all(|qualifier| match field_of(first_word(qualifier)) {
        Some(Field::Repeatable) => true,
        Some(field) => !mem::replace(&mut taken[field as usize], true),
        None => false,
    })
}

fn is_qualifier(node: Node<'_>) -> bool {
    matches!(node.kind(), NodeKind::Modifier | NodeKind::Directive)
}

fn qualifiers(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    declaration
        .children()
        .take_while(|&child| is_qualifier(child))
}

/// The word of a modifier, or the name of a directive.
fn first_word(node: Node<'_>) -> &str {
    node.children().next().unwrap_or(node).word()
}

fn dimensions<'t>(variable: &Variable<'t>) -> impl Iterator<Item = Node<'t>> + use<'t> {
    variable.declarator.children_of_kind(NodeKind::Dimension)
}

fn element_type(variable: &Variable<'_>) -> Type {
    // The original starts from `U32`, so that is what a declaration without a type has.
    variable.ty.map_or(Type::U32, |ty| {
        word::declared_type(ty).unwrap_or(Type::Other)
    })
}

fn narrow(count: Option<u64>, variable: &Variable<'_>, what: &str) -> Result<Option<u32>> {
    count.map(u32::try_from).transpose().map_err(|_| {
        let name = variable
            .declarator
            .children()
            .next()
            .unwrap_or(variable.declarator);
        let message = format!(
            "the size of the {what} `{}` does not fit in 32 bits",
            variable.name
        );
        Refusal::at(name, message)
    })
}

fn qualifier_words(declaration: Node<'_>) -> Arc<[String]> {
    qualifiers(declaration).map(operand::printed).collect()
}

fn details(variable: &Variable<'_>, qualifiers: Arc<[String]>) -> Details {
    let size = |dimension: Node<'_>| dimension.children().next().and_then(operand::integer);
    Details {
        name: variable.name.to_owned(),
        qualifiers,
        range: variable.range,
        dimensions: dimensions(variable)
            .map(|each| size(each).unwrap_or(0) as u64)
            .collect(),
        init: None,
    }
}
