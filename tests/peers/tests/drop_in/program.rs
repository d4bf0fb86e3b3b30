const SAMPLE: &str = include_str!("sample.ptx");

fn sample() -> Module {
    Module::from_ptx(SAMPLE, 0).unwrap()
}

#[test]
fn reads_the_header() {
    let Module {
        version: Version { major, minor },
        target: Target(target),
        address_size,
        directives,
    } = sample();
    assert_eq!((major, minor, target.as_str()), (8, 0, "sm_80"));
    assert!(matches!(address_size, AddressSize::Bits64));
    assert!(matches!(&directives[0], Directive::File(1, name) if name == "\"sample.cu\""));
}

#[test]
fn reads_variables() {
    let module = sample();
    let [
        _,
        Directive::Variable(scratch),
        Directive::Variable(table),
        _,
    ] = &module.directives[..]
    else {
        panic!("{module:?}")
    };
    let VariableDecl {
        name,
        state_space,
        linkage,
        ty,
        alignment,
        vector,
        array,
        init,
        span,
    } = scratch;
    assert_eq!(
        (name.as_str(), &SAMPLE[span.clone()]),
        ("scratch", "scratch")
    );
    assert!(matches!(
        (state_space, linkage, ty),
        (
            Some(StateSpace::Shared),
            Some(LinkingDirective::Extern),
            Type::B8
        )
    ));
    assert_eq!((*alignment, *vector, *array), (Some(16), None, Some(0)));
    assert!(init.is_none());

    let Some(Operand::Vector(VectorOperand { elements })) = &table.init else {
        panic!("{table:?}")
    };
    assert!(matches!(
        elements[..],
        [Operand::Constant(Constant::Integer(1)), _, _]
    ));
}

#[test]
fn reads_a_kernel() {
    let Some(Directive::Function(kernel)) = sample().directives.pop() else {
        panic!("no kernel")
    };
    let Function {
        link_directive,
        entry,
        name,
        parameters,
        return_params,
        body,
    } = kernel;
    assert!(matches!(link_directive, Some(LinkingDirective::Extern)));
    assert!(entry && name == "sample" && return_params.is_empty());
    assert!(matches!(
        parameters[0],
        Parameter {
            name: _,
            ty: Type::U64,
            array: None,
            ptr: true,
            state_space: Some(StateSpace::Global),
            alignment: Some(8)
        }
    ));

    let lines: Vec<_> = body.iter().map(describe).collect();
    assert_eq!(
        lines,
        [
            "%r x Some(5)",
            "ThreadIdX",
            "cvt F32 U32 Some(Rn)",
            "unless %p1 go to DONE",
            "store at %rd1 + 4",
            "call helper with 1",
            "DONE:",
            "ret"
        ]
    );
}

fn describe(statement: &Statement) -> String {
    let Instruction {
        predicate,
        opcode,
        operands,
        span,
    } = match statement {
        Statement::Instruction(instruction) => instruction,
        Statement::Directive(Directive::Variable(v)) => {
            return format!("{} x {:?}", v.name, v.vector);
        }
        Statement::Label(name) => return format!("{name}:"),
        Statement::Directive(_) | Statement::Block(_) => panic!("{statement:?}"),
    };
    match (predicate, opcode, &operands[..]) {
        (_, Opcode::Mov(_), [_, Operand::Register(Register::Special(special, _))]) => {
            format!("{special:?}")
        }
        (
            _,
            Opcode::Cvt {
                from,
                to,
                rounding: Some(rounding),
                saturate: false,
            },
            _,
        ) => format!("cvt {from:?} {to:?} {:?}", rounding.as_ref().left()),
        (
            Some(Predicate {
                register: Register::Identifier(guard, _),
                negated: true,
            }),
            Opcode::Bra,
            [Operand::Register(Register::Identifier(target, _))],
        ) => format!("unless {guard} go to {target}"),
        (
            _,
            Opcode::St(Type::F32),
            [
                Operand::Address(AddressOperand::AddressOffset(base, offset)),
                _,
            ],
        ) => format!("store at {base} + {offset}"),
        (
            _,
            Opcode::Call(CallInst {
                is_uniform: true,
                return_operand: Some(_),
                function,
                arguments,
                fproto: None,
            }),
            [],
        ) => format!("call {function} with {}", arguments.len()),
        _ => SAMPLE[span.clone()].to_owned(),
    }
}

#[test]
fn builds_values_that_parsing_never_gives() {
    let comparison = PredicateOp::LessThan;
    let built = (
        [Opcode::SetpLt, Opcode::SetpGt, Opcode::SetpEq],
        [comparison, comparison],
        [Shape2::M16N8, Shape2::M16N16],
        Operand::Label("L".into()),
        SpecialReg::StackPtr,
        [
            AddressOperand::Immediate(4u32),
            AddressOperand::ArrayIndex("a".into(), 2usize),
        ],
    );
    assert_eq!(
        format!("{built:?}"),
        "([SetpLt, SetpGt, SetpEq], [LessThan, LessThan], [M16N8, M16N16], Label(\"L\"), StackPtr, \
         [Immediate(4), ArrayIndex(\"a\", 2)])"
    );
}

#[test]
fn casts_enums_to_the_same_numbers() {
    let numbers = [
        Type::B128 as u8,
        StateSpace::Tex as u8,
        LinkingDirective::Common as u8,
        SpecialReg::GridDimZ as u8,
        FloatRoundingMode::Rp as u8,
        IntegerRoundingMode::Rpi as u8,
        MulMode::Wide as u8,
        ShfDirection::Right as u8,
        ShfMode::Clamp as u8,
        PredicateOp::GreaterEqualUnsigned as u8,
        Shape3::M16N8K32 as u8,
    ];
    assert_eq!(numbers, [19, 7, 3, 17, 4, 3, 2, 1, 1, 11, 2]);
}

#[test]
fn reports_an_error_as_a_diagnostic() {
    let broken = SAMPLE.replace("%r<5>", "%r<five>");
    let diagnostic: codespan_reporting::diagnostic::Diagnostic<usize> =
        Module::from_ptx(&broken, 7).unwrap_err();
    assert_eq!(diagnostic.labels[0].file_id, 7);
    assert_eq!(&broken[diagnostic.labels[0].range.clone()], "five");
}

#[test]
fn reads_a_file() {
    let read: Result<Module, String> = Module::from_ptx_path("tests/drop_in/sample.ptx".as_ref());
    assert_eq!(format!("{:?}", read.unwrap()), format!("{:?}", sample()));
}
