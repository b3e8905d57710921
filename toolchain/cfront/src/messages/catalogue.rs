//! Everything that the front end can say. Each entry becomes a function of the same name.

use super::{Level, Message, Warning};
use std::fmt::Display;

macro_rules! messages {
    ($level:expr; $($name:ident($($argument:ident),*) $text:literal)*) => {$(
        pub fn $name($($argument: impl Display),*) -> Message {
            Message { level: $level, text: format!($text), notes: Vec::new() }
        }
    )*};
}

macro_rules! warnings {
    ($($warning:ident: $name:ident $arguments:tt $text:literal)*) => {
        $(messages! { Level::Warning(Warning::$warning); $name $arguments $text })*
    };
}

macro_rules! notes {
    ($($name:ident($($argument:ident),*) $text:literal)*) => {$(
        pub fn $name($($argument: impl Display),*) -> String {
            format!($text)
        }
    )*};
}

messages! { Level::Fatal;
    cannot_read(file, reason) "cannot read '{file}': {reason}"
    expansion_too_large() "macro expansion is too large"
    expression_too_long(limit) "expression has more than {limit} operators"
    file_not_found(file) "'{file}' file not found"
    includes_too_deep(limit) "#include is nested more than {limit} deep"
    initializer_too_large() "initialiser is too large for the address space"
    nested_too_deeply(limit) "nesting is more than {limit} levels deep"
    too_many_cleanups(limit) "more than {limit} variable-length arrays and cleanups are in scope"
    too_many_macro_parameters(limit) "macro has more than {limit} parameters"
    too_many_repeats(limit) "initialiser is too large: the ranges in one file may stand for {limit} values"
    too_much_data(mebibytes) "the initialised objects of this file come to more than {mebibytes} MiB"
    too_many_errors() "too many errors; stopping"
    too_much_source(files, mebibytes) "more than {files} files or {mebibytes} MiB of source"
    unterminated_comment() "unterminated comment"
    utf16_source() "this file looks like UTF-16 with no byte-order mark; save it as UTF-8"
}

// The preprocessor and literals.
messages! { Level::Error;
    bad_digit(digit, base) "invalid digit '{digit}' in {base} constant"
    bad_embed_parameter(name) "invalid #embed parameter '{name}'"
    bad_macro_parameters() "expected a macro parameter, then ',' or ')'"
    bad_number(text) "invalid number '{text}'"
    bad_numeric_escape(text, bits) "escape sequence '{text}' is not a value of {bits} bits"
    bad_paste(text) "pasting gives '{text}', which is not one token"
    bad_suffix(suffix) "invalid suffix '{suffix}' on integer constant"
    bad_universal_character() "invalid universal character name"
    character_too_large() "character is too large for its type"
    directive_after_else(name) "#{name} after #else"
    directive_without_if(name) "#{name} without #if"
    division_by_zero_in_condition() "division by zero in preprocessor expression"
    duplicate_macro_parameter(name) "duplicate macro parameter '{name}'"
    empty_character() "empty character constant"
    expected_operator(token) "expected an operator before '{token}'"
    float_in_condition() "floating constant in preprocessor expression"
    integer_too_large() "integer constant is too large for any type"
    macro_argument_count(name, wanted, given) "wrong number of arguments to macro '{name}': expected {wanted}, have {given}"
    mixed_string_kinds() "cannot join string literals with different prefixes"
    needs_parentheses(name) "'{name}' needs an operand in parentheses"
    paste_at_edge() "'##' cannot start or end a macro"
    stringize_needs_parameter() "'#' is not followed by a macro parameter"
    undefined_function_macro(name) "function-like macro '{name}' is not defined"
    unknown_directive(name) "invalid preprocessing directive '#{name}'"
    unterminated_condition() "this conditional has no #endif"
    unterminated_macro_call(name) "the arguments of macro '{name}' have no closing ')'"
    user_error(text) "{text}"
    wide_literal_not_utf8() "a wide literal must be UTF-8; save the file that way, or use '\\u'"
}

// Syntax.
messages! { Level::Error;
    bad_type_keywords() "these keywords do not name a type together"
    declaration_as_body() "a declaration here needs braces round it"
    else_without_if() "'else' without an 'if'"
    embed_outside_list() "an #embed of this size must be in an initialiser's braces"
    expected(what) "expected {what}"
    expected_semicolon(after) "expected ';' after {after}"
    expected_token(token) "expected '{token}'"
    extra_closing_brace() "'}}' closes nothing"
    name_in_type_name(name) "unexpected name '{name}' in a type"
    function_among_parameters() "expected '{{' or a parameter's declaration, not another function"
    stray(what) "stray {what} in program"
    stray_byte(byte) "stray byte '{byte}' in program: outside comments and strings, text must be UTF-8"
    two_storage_classes() "a declaration can have only one storage class"
    two_types() "a declaration can have only one type"
    unsupported(what) "{what} are not supported"
    unterminated_quote(quote) "missing closing {quote}"
}

// Declarations and types.
messages! { Level::Error;
    alias_undefined(name) "alias of '{name}', which this file does not define"
    assertion_failed() "static assertion failed"
    assertion_failed_with(text) "static assertion failed: {text}"
    bad_alignment(most) "alignment must be a power of two, up to {most}"
    bad_attribute_arguments(name) "invalid arguments for attribute '{name}'"
    bad_element_type(ty) "an array cannot have elements of incomplete type {ty}"
    bad_interrupt_handler() "an interrupt handler must take and return 'void'"
    bad_result_type(ty) "a function cannot return {ty}"
    bit_field_too_narrow(width) "a bit-field cannot have a width of {width}"
    bit_field_too_wide(width, ty, bits) "bit-field is {width} bits wide, but {ty} has only {bits}"
    cannot_be_initialized(name) "'{name}' cannot have an initialiser here"
    conflicting_types(name, ty) "conflicting types for '{name}': here it is {ty}"
    constexpr_needs_value(name) "constexpr '{name}' needs an initialiser"
    duplicate_member(name) "duplicate member '{name}'"
    enumerator_out_of_range(value, ty) "enumerator's value {value} does not fit {ty}"
    flexible_member_not_last() "an array without a length must be the last member"
    incomplete_member(ty) "a member cannot have incomplete type {ty}"
    incomplete_object(name, ty) "'{name}' has incomplete type {ty}"
    incomplete_parameter(ty) "parameter has incomplete type {ty}"
    incomplete_result(ty) "function's result has incomplete type {ty}"
    linkage_conflict(name) "'{name}' is declared both with and without 'static'"
    negative_array_length() "array has a negative length"
    not_a_parameter(name) "'{name}' is not in the parameter list"
    object_too_large(name, size) "'{name}' needs {size} bytes, more than the address space"
    redefinition(name) "redefinition of '{name}'"
    static_variable_array(name) "'{name}' cannot have a variable size here"
    storage_class_not_allowed(what) "{what} cannot have this storage class"
    tag_needs_keyword(name, ty) "unknown type name '{name}'; did you mean {ty}?"
    type_redefinition(ty) "redefinition of {ty}"
    type_too_large(ty) "type {ty} is too large"
    unknown_type(name) "unknown type name '{name}'"
    variable_array_outside_function() "an array outside a function needs a constant length"
    void_parameter() "'void' must be the only parameter, and have no name"
    wrong_kind_of_tag(keyword, ty) "'{keyword}' is used with the tag of {ty}"
}

// Initialisers.
messages! { Level::Error;
    array_needs_list(ty) "array {ty} needs an initialiser in braces"
    automatic_flexible_member() "only a static object can initialise a flexible array member"
    designator_out_of_range(index, ty) "{ty} has no element {index}"
    not_constant_initializer() "the initialiser of a static object must be constant"
    variable_array_initialized() "a variable-length array can be initialised only with '{{}}'"
}

// Expressions.
messages! { Level::Error;
    argument_count(amount, wanted, given) "too {amount} arguments in call: expected {wanted}, have {given}"
    array_not_assignable(ty) "array type {ty} is not assignable"
    arrow_on_struct(ty) "{ty} is not a pointer; did you mean '.'?"
    bad_argument(ty) "an argument cannot have type {ty}"
    bad_cast(from, to) "cannot cast {from} to {to}"
    bad_operand(ty) "invalid operand of type {ty}"
    bad_operands(op, left, right) "invalid operands to '{op}': {left} and {right}"
    bad_overflow_arguments(name) "'{name}' takes two integers and a pointer to an integer"
    cannot_convert(from, to, purpose) "cannot convert {from} to {to} {purpose}"
    const_member(ty) "cannot assign to {ty}, which has a const member"
    const_place(ty) "cannot assign to read-only type {ty}"
    const_variable(name) "cannot assign to '{name}', which is const"
    dot_on_pointer(ty) "{ty} is a pointer; did you mean '->'?"
    implicit_call_mismatch(name) "this call of '{name}' does not match the function; declare it before the call"
    interrupt_handler_called(name) "'{name}' is an interrupt handler, so it cannot be called"
    incompatible_branches(a, b) "the branches of '?:' have incompatible types {a} and {b}"
    incomplete_arithmetic(ty) "arithmetic on {ty}, a pointer to an incomplete type"
    incomplete_type(ty) "type {ty} is incomplete"
    needs_integer(what, ty) "{what} needs an integer type, not {ty}"
    needs_scalar(what, ty) "{what} must be a number or a pointer, not {ty}"
    needs_variadic_function(name) "'{name}' is used in a function without '...'"
    nested_function_misused(name) "'{name}' is inside another function, so it can only be called; is a '}}' missing above it?"
    no_generic_match(ty) "no association of '_Generic' matches {ty}"
    no_member(name, ty) "no member named '{name}' in {ty}"
    not_a_pointer(ty) "'*' needs a pointer, not {ty}"
    not_a_struct(name, ty) "{ty} is not a struct or union, so it has no member '{name}'"
    not_addressable(what) "cannot take the address of {what}"
    not_assignable() "expression is not assignable"
    not_callable(ty) "{ty} is not a function or a pointer to one"
    not_indexable(ty) "{ty} is not an array or a pointer"
    not_integer_constant() "expected an integer constant"
    not_va_list(ty) "expected a 'va_list', not {ty}"
    only_in_function(what) "{what} is allowed only inside a function"
    several_generic_matches(ty) "more than one association of '_Generic' matches {ty}"
    size_of_bit_field() "'sizeof' cannot be applied to a bit-field"
    type_as_value(name) "'{name}' is a type, not a value"
    undeclared(name) "use of undeclared identifier '{name}'"
    unknown_builtin(name) "unknown builtin '{name}'"
}

// Statements.
messages! { Level::Error;
    asm_input_constraint(text) "input constraint '{text}' cannot start with '=' or '+'"
    asm_output_constraint(text) "output constraint '{text}' must start with '=' or '+'"
    duplicate_case(value) "duplicate case value {value}"
    duplicate_default() "this switch already has a 'default'"
    jump_into_scope() "cannot jump into the scope of a variable-length array, a cleanup or a statement expression"
    misplaced(keyword, place) "'{keyword}' is not in {place}"
    undefined_label(name) "use of undeclared label '{name}'"
}

warnings! {
    ArrayBounds: index_out_of_bounds(index, ty) "index {index} is outside the array {ty}"
    Attributes: unknown_attribute(name) "unknown attribute '{name}' is ignored"
    ConstantConversion: constant_changed(value, ty, bits, stored) "{value} does not fit in {bits} bits of {ty}, and becomes {stored}"
    ConstantConversion: float_out_of_range(value, ty, bits) "{value} does not fit in {bits} bits of {ty}"
    Conversion: may_lose_value(from, to) "conversion from {from} to {to} may change the value"
    Cpp: user_warning(text) "{text}"
    Deprecated: deprecated(name) "'{name}' is deprecated"
    DiscardedQualifiers: discarded_qualifiers(from, to, purpose) "converting {from} to {to} {purpose} discards qualifiers"
    DivisionByZero: division_by_zero() "division by zero"
    EmptyBody: empty_body(keyword) "this ';' is the whole body of the '{keyword}'"
    ExcessInitializers: excess_initializers(ty) "too many initialisers for {ty}"
    ExcessInitializers: string_too_long(ty) "string is too long for {ty}"
    ExtraTokens: extra_tokens(name) "extra tokens at the end of #{name}"
    Format: argument_without_conversion() "the format does not use this argument"
    Format: bad_conversion(text) "invalid conversion '{text}' in format"
    Format: conversion_without_argument(text) "format '{text}' has no argument"
    Format: format_mismatch(text, wanted, given) "format '{text}' expects {wanted}, but the argument has type {given}"
    ImplicitFallthrough: falls_through() "control falls through to this case"
    ImplicitFunction: implicit_function(name) "implicit declaration of function '{name}'"
    ImplicitInt: implicit_int() "type is missing, and defaults to 'int'"
    IncompatiblePointers: distinct_branches(a, b) "the branches of '?:' have different types {a} and {b}"
    IncompatiblePointers: distinct_pointers(a, b) "comparison of distinct pointer types {a} and {b}"
    IncompatiblePointers: incompatible_pointers(from, to, purpose) "incompatible pointer types: converting {from} to {to} {purpose}"
    IntConversion: integer_to_pointer(from, to, purpose) "converting integer {from} to pointer {to} {purpose} needs a cast"
    IntConversion: pointer_and_integer(a, b) "comparison of a pointer with an integer: {a} and {b}"
    IntConversion: pointer_cut_implicitly(from, to, purpose, bits) "converting pointer {from} to {to} {purpose} cuts it from 32 bits to {bits}"
    IntConversion: pointer_to_integer(from, to, purpose) "converting pointer {from} to integer {to} {purpose} needs a cast"
    IntegerOverflow: overflow(exact, ty, bits, wrapped) "overflow: {exact} does not fit in {bits} bits of {ty}, and becomes {wrapped}"
    IntToPointer: pointer_from_narrow(from, to) "cast to {to} from {from}, which is narrower than a pointer's 32 bits"
    MacroRedefined: macro_redefined(name) "macro '{name}' is redefined"
    MissingDeclarations: declares_nothing() "declaration does not declare anything"
    MissingPrototypes: missing_prototype(name) "no previous prototype for function '{name}'"
    Multichar: character_too_long() "character constant is too long for 'int', which holds only the last two"
    Multichar: multi_character() "character constant has more than one character"
    NonPrototype: old_style_call_mismatch(name) "the arguments of this call do not match the parameters of '{name}'"
    OutOfRangeCompare: comparison_out_of_range(value, ty, result) "comparison is always {result}: {value} is outside the range of {ty}"
    Parentheses: assignment_as_condition() "the result of an assignment is used as a condition"
    Parentheses: comparison_binds_first(op, comparison) "'{comparison}' is evaluated before '{op}'; add parentheses"
    PointerSign: pointer_sign(from, to, purpose) "converting {from} to {to} {purpose} changes the sign of what is pointed to"
    PointerToInt: pointer_cut(from, to, bits) "cast from pointer {from} to {to} cuts it from 32 bits to {bits}"
    ReturnStackAddress: returns_stack_address(name) "the address of local variable '{name}' is returned"
    ReturnType: missing_return(name, ty) "'{name}' can reach its end without returning a value of type {ty}"
    ReturnType: noreturn_returns(name) "'{name}' is declared 'noreturn', but can reach its end"
    ReturnType: return_value_in_void(name) "'{name}' returns 'void', so this value is not returned"
    ReturnType: return_without_value(name, ty) "'{name}' should return a value of type {ty}"
    Shadow: shadows(name) "'{name}' hides an outer declaration"
    ShiftCount: negative_shift() "shift count is negative"
    ShiftCount: shift_too_far(count, ty, bits) "shift count {count} is too large: {ty} has a width of {bits} bits"
    ShiftOverflow: shifted_into_sign(ty) "shift overflows into the sign bit of 'int', so the value is negative when it is widened to {ty}"
    ShiftOverflow: shift_overflow(exact, ty, bits) "shift overflows: {exact} does not fit in {bits} bits of {ty}"
    SignCompare: sign_compare(a, b) "comparison of integers of different signs: {a} and {b}"
    SizeofArrayArgument: size_of_array_parameter(name, ty) "'{name}' is a parameter, so this is the size of the pointer {ty}"
    StrictPrototypes: not_a_prototype() "function declaration is not a prototype"
    StringCompare: string_comparison() "this compares the address of a string; use 'strcmp' to compare its text"
    Switch: enumerator_not_handled(name) "enumerator '{name}' is not handled in this switch"
    Undef: undefined_in_condition(name) "'{name}' is not defined, and counts as 0"
    Uninitialized: uninitialized(name) "'{name}' is used before it is given a value"
    UnknownEscape: unknown_escape(letter) "unknown escape sequence '\\{letter}'"
    UnknownPragmas: unknown_pragma() "unknown pragma is ignored"
    UnusedFunction: unused_function(name) "unused function '{name}'"
    UnusedLabel: unused_label(name) "unused label '{name}'"
    UnusedParameter: unused_parameter(name) "unused parameter '{name}'"
    UnusedResult: result_ignored(name) "the result of '{name}' should not be ignored"
    UnusedValue: comparison_unused() "the result of this comparison is unused; did you mean '='?"
    UnusedValue: function_not_called(name) "this does not call '{name}'; did you mean '{name}()'?"
    UnusedValue: value_unused() "the result of this expression is unused"
    UnusedVariable: unused_variable(name) "unused variable '{name}'"
    Visibility: static_never_defined(name) "'{name}' is declared 'static' and used, but never defined"
    Visibility: tag_in_prototype(keyword, name) "'{keyword} {name}' is first declared in this parameter list, and is unknown outside it"
    Vla: variable_length_array() "variable-length array"
    WidenedProduct: widened_too_late(op, ty) "'{op}' is done in 16 bits, and only then widened to {ty}"
}

notes! {
    compare_or_parenthesize() "use '==' to compare, or add parentheses if the assignment is meant"
    declared_here(name) "'{name}' is declared here"
    defined_here(name) "macro '{name}' is defined here"
    did_you_mean(name) "; did you mean '{name}'?"
    expanded_from(name) "expanded from macro '{name}'"
    function_begins(name) "'{name}' is defined inside it; is a '}}' missing above?"
    include_header(header, name) "'{name}' is declared in <{header}>; add '#include <{header}>'"
    previous_declaration() "the previous declaration is here"
    previous_definition() "the previous definition is here"
    previous_type(ty) "it was declared here as {ty}"
    real_type(name, ty) "'{name}' has type {ty}"
    scope_begins() "that scope begins here"
    to_match(token) "to match this '{token}'"
    same_looking_type() "it was first defined here, and each struct, union or enum in braces is a new type; a header needs '#pragma once'"
    use_long() "'int' has 16 bits on this machine; make an operand 'long', with an 'L' suffix or a cast"
    use_quotes(file) "it lies beside this file; write \"{file}\" in quotes"
}
