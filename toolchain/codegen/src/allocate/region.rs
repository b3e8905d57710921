//! Chooses the atoms of a piece to keep in one register.
//!
//! Links are contracted from the most frequent down, except those that would join a use to interference. What is left
//! uncontracted is a cut through the coldest links. Each connected part then has to pay for its own loads and stores.

/// Control passes from one atom to another. A link from an atom to itself stands for its wish to be in a register.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: u32,
    pub to: u32,
    pub frequency: f32,
}

/// What a register saves in an atom.
pub struct Worth {
    pub loads: f32,
    pub stores: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Undecided,
    Register,
    Elsewhere,
}

/// An atom in a union-find forest. The other fields count only in a root, where they stand for its whole part.
#[derive(Clone, Copy)]
struct Part {
    parent: u32,
    side: Side,
    loads_saved: f32,
    definitions: f32,
    exits: f32,
}

impl Part {
    /// A value is stored either where it is defined or where it leaves the register, whichever is rarer.
    fn saving(&self) -> f32 {
        match self.side {
            Side::Register => {
                (self.loads_saved + self.definitions - self.exits.min(self.definitions)).max(0.0)
            }
            Side::Undecided | Side::Elsewhere => 0.0,
        }
    }
}

/// Serves one piece, for each register in turn.
pub struct Grower {
    worths: Vec<Worth>,
    /// The most frequent first.
    links: Vec<Link>,
    parts: Vec<Part>,
    cut: Vec<Link>,
}

impl Grower {
    pub fn new(worths: Vec<Worth>, links: Vec<Link>) -> Grower {
        Grower { parts: Vec::with_capacity(worths.len()), worths, links, cut: Vec::new() }
    }

    /// Takes whether the register is blocked in each atom, and says what the best region saves.
    pub fn grow(&mut self, blocked: impl Iterator<Item = bool>) -> f32 {
        self.parts.clear();
        self.parts.extend((0..).zip(blocked).map(|(parent, is_blocked)| {
            let side = if is_blocked { Side::Elsewhere } else { Side::Undecided };
            Part { parent, side, loads_saved: 0.0, definitions: 0.0, exits: 0.0 }
        }));
        self.contract();
        let parts = &mut self.parts[..];
        for (atom, worth) in self.worths.iter().enumerate() {
            // A parent comes before its children, so it leads straight to the root by now.
            let root = parts[parts[atom].parent as usize].parent;
            parts[atom].parent = root;
            parts[root as usize].loads_saved += worth.loads;
            parts[root as usize].definitions += worth.stores;
        }
        for link in &self.cut {
            let [from, to] = [link.from, link.to].map(|atom| parts[atom as usize].parent as usize);
            parts[from].exits += link.frequency;
            parts[to].loads_saved -= link.frequency;
        }
        parts.iter().map(Part::saving).sum()
    }

    /// Which atoms the last region has.
    pub fn inside(&self) -> Vec<bool> {
        self.parts.iter().map(|part| self.parts[part.parent as usize].saving() > 0.0).collect()
    }

    fn contract(&mut self) {
        let parts = &mut self.parts[..];
        self.cut.clear();
        for link in &self.links {
            let (from, to) = (root(parts, link.from), root(parts, link.to));
            let side = if link.from == link.to { Side::Register } else { parts[from].side };
            if parts[to].side == Side::Undecided {
                parts[to].side = side;
            }
            if side == Side::Undecided || side == parts[to].side {
                // The lower root stays, which keeps the trees flat.
                parts[from.min(to)].side = parts[to].side;
                parts[from.max(to)].parent = from.min(to) as u32;
            } else if from != to {
                self.cut.push(*link);
            }
        }
    }
}

fn root(parts: &mut [Part], atom: u32) -> usize {
    let mut atom = atom as usize;
    while parts[atom].parent as usize != atom {
        parts[atom].parent = parts[parts[atom].parent as usize].parent;
        atom = parts[atom].parent as usize;
    }
    atom
}
