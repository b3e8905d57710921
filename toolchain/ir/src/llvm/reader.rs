//! Reads the top level of a module: variables, aliases, and the headers of functions.

use rustc_hash::FxHashMap;

use super::body::Body;
use super::calls::Argument;
use super::lexer::{Kind, Token, Tokens};
use super::types::{Layout, Ty};
use super::{ATTRIBUTES, LINKAGES, Result, foreign};
use crate::{
    Attributes, Data, Definition, Function, Linkage, Loc, Module, Symbol, SymbolId, Table,
    Variable, target,
};

/// How deep types and constants may nest.
pub(super) const MAX_DEPTH: u32 = 100;

/// A few words can stand for megabytes of zeros.
const MAX_DATA_MEBIBYTES: usize = 32;

pub(super) struct Reader<'a> {
    pub tokens: Tokens<'a>,
    pub layout: Layout,
    pub types: FxHashMap<&'a str, Ty>,
    pub type_positions: FxHashMap<&'a str, usize>,
    pub module: Module,
    group_positions: FxHashMap<&'a str, usize>,
    ids: FxHashMap<String, SymbolId>,
    /// Where each symbol that is not yet declared was first used.
    undeclared: Table<SymbolId, Option<Token<'a>>>,
    /// The contents of `llvm.used` and its like.
    lists: Vec<(String, Data)>,
    depth: u32,
    /// Of all initialisers so far.
    data_bytes: usize,
}

pub(super) fn read(name: &str, text: &str) -> Result<Module> {
    let tokens = Tokens::new(text)?;
    let (mut type_positions, mut group_positions) = (FxHashMap::default(), FxHashMap::default());
    let mut layout = Token { text: target::DATA_LAYOUT, ..tokens.peek() };
    for (index, window) in tokens.all.windows(3).enumerate().filter(|(_, window)| window[1].is("="))
    {
        match window[0].kind {
            Kind::Local if window[2].is("type") => {
                _ = type_positions.insert(window[0].text, index + 3)
            }
            Kind::Hash => _ = group_positions.insert(window[0].text, index + 3),
            _ if window[0].is("datalayout") => layout = window[2],
            _ => {}
        }
    }
    let mut reader = Reader {
        tokens,
        layout: Layout::new(&layout.string()).map_err(|what| layout.unsupported(what))?,
        types: FxHashMap::default(),
        type_positions,
        module: Module { name: name.into(), files: vec![name.into()], ..Module::default() },
        group_positions,
        ids: FxHashMap::default(),
        undeclared: Table::default(),
        lists: Vec::new(),
        depth: 0,
        data_bytes: 0,
    };
    while reader.tokens.peek().kind != Kind::End {
        reader.item()?;
    }
    if let Some(token) = reader.undeclared.iter().flatten().next() {
        return Err(token.error(format!("@{} is not declared", token.text)));
    }
    reader.apply_lists();
    foreign::adapt(&mut reader.module, layout.string() != target::DATA_LAYOUT)?;
    Ok(reader.module)
}

pub(super) fn loc_of(token: Token) -> Loc {
    let column = token.column.min(Loc::LAST_COLUMN.into()) as u16;
    Loc { line: token.line, column, ..Loc::default() }
}

impl<'a> Reader<'a> {
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.tokens.peek().error(format!("this nests more than {MAX_DEPTH} deep")));
        }
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn symbol(&mut self, token: Token<'a>) -> SymbolId {
        // A leading 1 asks LLVM not to mangle the name. A number stands for no name at all.
        let name = token.string();
        let name = if token.text.parse::<u32>().is_ok() {
            format!(".unnamed.{name}")
        } else {
            name.replace('\u{1}', "")
        };
        *self.ids.entry(name).or_insert_with_key(|name| {
            self.undeclared.push(Some(token));
            self.module.add(Symbol::new(
                name,
                Linkage::External,
                Definition::Variable(Variable::default()),
            ))
        })
    }

    /// A library function that an instruction turns into a call of.
    pub fn library_function(&mut self, name: &str, function: Function) -> SymbolId {
        *self.ids.entry(name.into()).or_insert_with(|| {
            self.undeclared.push(None);
            self.module.add(Symbol::new(
                name,
                Linkage::External,
                Definition::Function(function.into()),
            ))
        })
    }

    fn declare(&mut self, name: Token<'a>, mut symbol: Symbol) -> Result<()> {
        let id = self.symbol(name);
        let old = &mut self.module[id];
        if self.undeclared[id].take().is_none() && old.loc.line != 0 {
            return Err(
                name.error(format!("@{} is already declared on line {}", name.text, old.loc.line))
            );
        }
        (symbol.name, symbol.loc) = (std::mem::take(&mut old.name), loc_of(name));
        *old = symbol;
        Ok(())
    }

    fn item(&mut self) -> Result<()> {
        let token = self.tokens.peek();
        match (token.kind, token.text) {
            (Kind::Global, _) => return self.global(),
            (Kind::Word, "define" | "declare") => return self.function(),
            (Kind::Word, "module") => {
                self.tokens.take();
                self.tokens.expect("asm")?;
                let line = self.tokens.expect_kind(Kind::String, "a string")?.string();
                self.module.assembly.resize(1, String::new());
                self.module.assembly[0].extend([&line, "\n"]);
            }
            (Kind::Local, _) if self.tokens.ahead(2).is("type") => {
                // An unused type may have members that are not supported, so it is only skipped.
                self.tokens.position += 3;
                let packed = self.tokens.eat("<");
                match self.tokens.peek().is("{") {
                    true => self.tokens.skip_group("{", "}"),
                    false => self.tokens.skip_line(),
                }
                self.tokens.position += usize::from(packed);
            }
            (Kind::Metadata, _)
            | (Kind::Word, "source_filename" | "target" | "attributes" | "uselistorder") => {
                self.tokens.skip_line()
            }
            (Kind::Word, comdat) if comdat.starts_with('$') => self.tokens.skip_line(),
            _ => return Err(self.tokens.expected("a definition or a declaration")),
        }
        Ok(())
    }

    /// Reads the linkage, and skips the words near it that mean nothing in a static program.
    fn symbol_prefix(&mut self) -> (Symbol, bool) {
        const IGNORED: &[&str] = &[
            "dso_local",
            "dso_preemptable",
            "default",
            "hidden",
            "protected",
            "local_unnamed_addr",
            "thread_local",
            "externally_initialized",
        ];
        let mut symbol =
            Symbol::new("", Linkage::External, Definition::Variable(Variable::default()));
        let is_external = ["external", "extern_weak"].contains(&self.tokens.peek().text);
        loop {
            if let Some(&(_, linkage)) = LINKAGES.iter().find(|entry| self.tokens.eat(entry.0)) {
                symbol.linkage = linkage;
            } else if self.tokens.eat("unnamed_addr") {
                symbol.unnamed_address = true;
            } else if IGNORED.iter().any(|word| self.tokens.eat(word)) {
                self.tokens.skip_group("(", ")");
            } else {
                return (symbol, is_external);
            }
        }
    }

    /// Reads one of the things that may follow a variable or a function's parameters.
    fn symbol_option(&mut self, symbol: &mut Symbol) -> Result<bool> {
        if self.tokens.eat("align") {
            symbol.align = self.tokens.alignment()?;
        } else if self.tokens.eat("section") {
            symbol.section =
                Some(self.tokens.expect_kind(Kind::String, "a section's name")?.string());
        } else if self.tokens.eat("comdat") {
            self.tokens.skip_group("(", ")");
        } else {
            return Ok(self.tokens.skip_attachment());
        }
        Ok(true)
    }

    fn global(&mut self) -> Result<()> {
        let name = self.tokens.take();
        self.tokens.expect("=")?;
        let (mut symbol, is_external) = self.symbol_prefix();
        let kind = self.tokens.take();
        if !["global", "constant", "alias"].contains(&kind.text) {
            return Err(kind.unsupported(format_args!("'{}' in a global", kind.text)));
        }
        let ty = self.ty()?;
        if kind.is("alias") {
            self.tokens.skip_group("(", ")");
            self.tokens.expect(",")?;
            self.tokens.eat("ptr");
            let target = self.scalar_constant(&Ty::Ptr)?;
            let target = target
                .symbol
                .filter(|_| target.bits == 0)
                .ok_or_else(|| kind.unsupported("an alias with an offset"))?;
            symbol.definition = Definition::Alias(target);
        } else {
            let mut data = (!is_external).then(Data::default);
            data.iter_mut().try_for_each(|data| self.constant_into(&ty, data, 0))?;
            self.data_bytes += data.as_ref().map_or(0, |data| data.bytes.len());
            if self.data_bytes > MAX_DATA_MEBIBYTES << 20 {
                return Err(name.error(format!(
                    "the initialised globals come to more than {MAX_DATA_MEBIBYTES} MiB"
                )));
            }
            symbol.align = self.layout.align(&ty);
            symbol.definition = Definition::Variable(Variable {
                size: self.layout.size(&ty),
                constant: kind.is("constant"),
                data,
            });
        }
        while self.tokens.eat(",") {
            if !self.symbol_option(&mut symbol)? {
                return Err(self.tokens.expected("'align', 'section' or 'comdat'"));
            }
        }
        match symbol.definition {
            Definition::Variable(variable) if name.text.starts_with("llvm.") => {
                self.lists.push((name.string(), variable.data.unwrap_or_default()));
                Ok(())
            }
            _ => self.declare(name, symbol),
        }
    }

    fn apply_lists(&mut self) {
        for (name, data) in &self.lists {
            // An entry is a priority, a function, and the address of some data that it belongs to.
            for relocation in &data.relocations {
                let priority = (relocation.offset % 12 == 4)
                    .then(|| data.bits_at(relocation.offset - 4, 2) as u16);
                let symbol = &mut self.module[relocation.symbol];
                match (name.as_str(), symbol.function_mut()) {
                    ("llvm.global_ctors", Some(function)) if priority.is_some() => {
                        function.constructor = priority
                    }
                    ("llvm.global_dtors", Some(function)) if priority.is_some() => {
                        function.destructor = priority
                    }
                    ("llvm.used" | "llvm.compiler.used", _) => symbol.used = true,
                    _ => {}
                }
            }
        }
    }

    fn function(&mut self) -> Result<()> {
        let start = self.tokens.position;
        let is_definition = self.tokens.take().is("define");
        let mut line = self.tokens.all[start..]
            .iter()
            .take_while(|token| token.line == self.tokens.all[start].line);
        if line
            .find(|token| token.kind == Kind::Global)
            .is_some_and(|name| name.text.starts_with("llvm."))
        {
            // Intrinsics are known by name. Some have types that are refused anywhere else.
            self.tokens.skip_line();
            return Ok(());
        }
        while self.tokens.skip_attachment() {}
        let (mut symbol, _) = self.symbol_prefix();
        let result = self.result()?;
        let name = self.tokens.expect_kind(Kind::Global, "the function's name")?;
        self.tokens.expect("(")?;
        let (mut params, mut variadic) = (Vec::<(Argument, Option<Token>)>::new(), false);
        while self.tokens.list_continues(params.is_empty() && !variadic, ")")? {
            if self.tokens.eat("...") {
                variadic = true;
            } else {
                params.push((
                    self.argument()?,
                    (self.tokens.peek().kind == Kind::Local).then(|| self.tokens.take()),
                ));
            }
        }
        let arguments: Vec<Argument> = params.iter().map(|param| param.0.clone()).collect();
        let signature = self.signature(&result, &arguments, variadic.then_some(params.len()))?;
        let attributes = self.function_attributes(&mut symbol)?;
        self.symbol(name);
        let mut function = if is_definition {
            Body::read(self, signature, result.ty, &params)?
        } else {
            Function::new(signature)
        };
        function.attributes = attributes;
        symbol.definition = Definition::Function(function.into());
        self.declare(name, symbol)
    }

    fn function_attributes(&mut self, symbol: &mut Symbol) -> Result<Attributes> {
        let line = self.tokens.all[self.tokens.position - 1].line;
        let mut words = Vec::new();
        while self.tokens.peek().line == line
            && !self.tokens.peek().is("{")
            && self.tokens.peek().kind != Kind::End
        {
            if !self.symbol_option(symbol)? {
                let token = self.tokens.take();
                match self.group_positions.get(token.text).filter(|_| token.kind == Kind::Hash) {
                    Some(&start) => words.extend(
                        self.tokens.all[start..]
                            .iter()
                            .take_while(|word| !word.is("}"))
                            .map(|word| word.text),
                    ),
                    None => words.push(token.text),
                }
            }
        }
        let mut attributes: Attributes = ATTRIBUTES
            .iter()
            .filter(|entry| words.contains(&entry.0))
            .map(|entry| entry.1)
            .collect();
        let returns = words.contains(&"willreturn");
        for window in words.windows(4).filter(|_| returns) {
            match window {
                ["memory", "(", "none", ")"] => {
                    attributes |= Attributes::NO_WRITES | Attributes::NO_READS
                }
                ["memory", "(", "read", ")"] => attributes |= Attributes::NO_WRITES,
                _ => {}
            }
        }
        Ok(attributes)
    }
}
