//! Prints a module's variables, aliases and function headers as LLVM IR.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::{ATTRIBUTES, LINKAGES, print_function};
use crate::{
    Attributes, Data, Definition, Extension, Function, Linkage, Module, Param, Passing, Signature,
    Symbol, SymbolId, target,
};

/// The whole module. There is no target triple, since LLVM's tools refuse one that they do not know.
pub fn print(module: &Module) -> String {
    let mut printer = Printer { module, out: String::new(), intrinsics: BTreeSet::new() };
    printer.line(format_args!("source_filename = {}", quoted(module.name.as_bytes())));
    printer.line(format_args!("target datalayout = \"{}\"\n", target::DATA_LAYOUT));
    for line in module.assembly.iter().flat_map(|text| text.lines()) {
        printer.line(format_args!("module asm {}", quoted(line.as_bytes())));
    }
    module
        .symbols
        .iter()
        .filter(|symbol| symbol.function().is_none())
        .for_each(|symbol| printer.symbol(symbol));
    printer.lists();
    module
        .symbols
        .iter()
        .filter(|symbol| symbol.function().is_some())
        .for_each(|symbol| printer.symbol(symbol));
    for declaration in std::mem::take(&mut printer.intrinsics) {
        printer.line(format_args!("\ndeclare {declaration}"));
    }
    printer.out
}

/// One symbol alone, for dumps.
pub fn print_symbol(module: &Module, symbol: &Symbol) -> String {
    let mut printer = Printer { module, out: String::new(), intrinsics: BTreeSet::new() };
    printer.symbol(symbol);
    printer.out
}

pub(super) struct Printer<'a> {
    pub module: &'a Module,
    out: String,
    /// The declarations of the intrinsics that were called.
    pub intrinsics: BTreeSet<String>,
}

impl Printer<'_> {
    pub fn line(&mut self, text: std::fmt::Arguments) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.out, "{text}");
    }

    pub fn address(&self, symbol: SymbolId, offset: i32) -> String {
        let name = global_name(&self.module[symbol].name);
        if offset == 0 { name } else { format!("getelementptr (i8, ptr {name}, i32 {offset})") }
    }

    fn symbol(&mut self, symbol: &Symbol) {
        let name = global_name(&symbol.name);
        let linkage = match symbol.linkage {
            Linkage::Weak if symbol.is_declaration() => "extern_weak ".into(),
            _ if symbol.is_declaration() && symbol.function().is_none() => "external ".into(),
            linkage if symbol.is_declaration() || linkage == Linkage::External => String::new(),
            linkage => LINKAGES
                .iter()
                .find(|entry| entry.1 == linkage)
                .map_or(String::new(), |entry| format!("{} ", entry.0)),
        };
        let section = symbol
            .section
            .as_ref()
            .map(|section| format!(" section {}", quoted(section.as_bytes())));
        match &symbol.definition {
            Definition::Function(function) => {
                let keyword = if function.is_declaration() { "declare" } else { "define" };
                let align = if symbol.align > 1 {
                    format!(" align {}", symbol.align)
                } else {
                    String::new()
                };
                let header = format!(
                    "{keyword} {linkage}{}{}{align}",
                    header(&name, function),
                    section.unwrap_or_default()
                );
                if function.is_declaration() {
                    return self.line(format_args!("\n{header}"));
                }
                self.line(format_args!("\n{header} {{"));
                print_function::body(self, function);
                self.line(format_args!("}}"));
            }
            Definition::Variable(variable) => {
                let unnamed = if symbol.unnamed_address { "unnamed_addr " } else { "" };
                let kind = if variable.constant { "constant" } else { "global" };
                let contents = match &variable.data {
                    Some(data) => self.contents(data, variable.size),
                    None => format!("[{} x i8]", variable.size),
                };
                let section = section.map(|section| format!(",{section}")).unwrap_or_default();
                self.line(format_args!(
                    "{name} = {linkage}{unnamed}{kind} {contents}{section}, align {}",
                    symbol.align
                ));
            }
            Definition::Alias(target) => {
                let target_type = self.module[*target]
                    .function()
                    .map_or("i8".into(), |function| function.signature.to_string());
                self.line(format_args!(
                    "{name} = {linkage}alias {target_type}, ptr {}",
                    self.address(*target, 0)
                ));
            }
        }
    }

    /// The type and value of a variable: runs of bytes, pointers, and a tail of zeros.
    fn contents(&self, data: &Data, size: u32) -> String {
        let mut fields: Vec<(String, String)> = Vec::new();
        let mut done = 0;
        for relocation in data.relocations.iter().map(Some).chain([None]) {
            let end = relocation.map_or(size, |relocation| relocation.offset) as usize;
            let stored = data.bytes.get(done..end.min(data.bytes.len())).unwrap_or_default();
            let stored = if stored.iter().all(|&byte| byte == 0) { &[] } else { stored };
            if !stored.is_empty() {
                fields.push((format!("[{} x i8]", stored.len()), format!("c{}", quoted(stored))));
            }
            if end > done + stored.len() || size == 0 {
                fields.push((
                    format!("[{} x i8]", end - done - stored.len()),
                    "zeroinitializer".into(),
                ));
            }
            fields.extend(relocation.map(|relocation| {
                ("ptr".into(), self.address(relocation.symbol, relocation.addend))
            }));
            done = end + target::POINTER_BYTES as usize;
        }
        let types: Vec<&str> = fields.iter().map(|field| field.0.as_str()).collect();
        let values: Vec<String> =
            fields.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        match &values[..] {
            [only] => only.clone(),
            _ => format!("<{{ {} }}> <{{ {} }}>", types.join(", "), values.join(", ")),
        }
    }

    /// LLVM keeps used symbols, constructors and destructors in lists.
    fn lists(&mut self) {
        let symbols = &self.module.symbols;
        let words = self.module.assembly_words();
        let used =
            symbols.iter().filter(|symbol| symbol.used || words.contains(symbol.name.as_str()));
        let used = used.map(|symbol| global_name(&symbol.name)).collect();
        let by_priority = |priority: fn(&Function) -> Option<u16>| {
            let entry = |symbol: &Symbol| {
                let priority = priority(symbol.function()?)?;
                Some(format!("{{ i32 {priority}, ptr {}, ptr null }}", global_name(&symbol.name)))
            };
            symbols.iter().filter_map(entry).collect()
        };
        let lists: [(&str, &str, Vec<String>, &str); 3] = [
            ("used", "ptr", used, ", section \"llvm.metadata\""),
            ("global_ctors", "{ i32, ptr, ptr }", by_priority(|function| function.constructor), ""),
            ("global_dtors", "{ i32, ptr, ptr }", by_priority(|function| function.destructor), ""),
        ];
        for (name, ty, items, section) in lists.iter().filter(|list| !list.2.is_empty()) {
            let (count, items) = (items.len(), items.join(&format!(", {ty} ")));
            self.line(format_args!(
                "@llvm.{name} = appending global [{count} x {ty}] [{ty} {items}]{section}"
            ));
        }
    }
}

fn header(name: &str, function: &Function) -> String {
    let signature = &function.signature;
    let named = |(index, param)| match function.is_declaration() {
        true => param_type(param),
        false => format!("{} %a{index}", param_type(param)),
    };
    let mut params: Vec<String> = signature.named_params().iter().enumerate().map(named).collect();
    params.extend(signature.variadic.map(|_| "...".into()));
    let extension = result_attributes(signature);
    let mut text =
        format!("{extension}{} {name}({}) nounwind", signature.result, params.join(", "));
    let mut attributes = function.attributes;
    if attributes.contains(Attributes::NO_INLINE) {
        attributes.remove(Attributes::ALWAYS_INLINE);
    }
    for (word, _) in ATTRIBUTES.iter().filter(|entry| attributes.contains(entry.1)) {
        text = text + " " + word;
    }
    if attributes.contains(Attributes::NO_WRITES) {
        text += if attributes.contains(Attributes::NO_READS) {
            " willreturn memory(none)"
        } else {
            " willreturn memory(read)"
        };
    }
    // Without a target, LLVM would assume vector registers; this is how it is told of none.
    if function.is_declaration() { text } else { text + " noimplicitfloat" }
}

fn extension_word(extension: Extension) -> Option<&'static str> {
    match extension {
        Extension::None => None,
        Extension::Sign => Some("signext"),
        Extension::Zero => Some("zeroext"),
    }
}

/// What goes before a result's type.
pub(super) fn result_attributes(signature: &Signature) -> String {
    extension_word(signature.result_extension).map(|word| format!("{word} ")).unwrap_or_default()
}

/// A parameter's type and attributes.
pub(super) fn param_type(param: &Param) -> String {
    let mut words = vec![param.ty.to_string()];
    words.extend(extension_word(param.extension).map(String::from));
    words.extend(param.no_alias.then(|| "noalias".into()));
    match param.passing {
        Passing::Direct => {}
        Passing::ByVal { size, align } => words.push(format!("byval([{size} x i8]) align {align}")),
        Passing::StructReturn { size } => words.push(format!("sret([{size} x i8]) align 1")),
    }
    words.join(" ")
}

fn global_name(name: &str) -> String {
    let is_plain = name.bytes().all(super::lexer::is_name_byte)
        && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_plain { format!("@{name}") } else { format!("@{}", quoted(name.as_bytes())) }
}

pub(super) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => text += &format!("\\{byte:02X}"),
        }
    }
    text + "\""
}
