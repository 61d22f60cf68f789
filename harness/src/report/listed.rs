//! The groups of a findings folder, as a summary lists them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Catalogued, catalogue, title};
use crate::config::{Config, KnownBug};
use crate::model::{Form, Lineage, Standing, Verdict};
use crate::store::{Decision, Entry, Origin, Store};
use crate::target::Descriptor;
use crate::triage::{Clues, Group, Groups, Id, Key, Priority, located};

/// A group of records that seem to show one bug. It goes by the first of them that is not known.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    pub id: Id,
    pub target: String,
    pub verdict: Verdict,
    pub signature: String,
    pub title: String,
    pub priority: Priority,
    pub state: State,
    /// Where it was filed.
    pub url: Option<String>,
    /// The bug of ours that one of its members most likely shows.
    pub catalogue: Option<Catalogued>,
    /// On all members, by all campaigns in the folder.
    pub hits: u64,
    pub dir: String,
    pub origin: Origin,
    /// `seed` and `mutations`, if a seed or a mutant has hit it.
    #[serde(flatten)]
    pub lineage: Option<Lineage>,
    /// What our front end says of its case; `None` in a record of format 1.
    pub form: Option<Form>,
    /// The same, where it ranks the finding lower.
    #[serde(skip)]
    pub flaw: Option<Form>,
    pub reduced: bool,
    /// The folder had none of its members before, those that are known aside.
    pub new: bool,
    /// `hlslsmith.toml` lists every member that was hit.
    pub known: bool,
    pub link: Option<String>,
    /// Why its members are together, if it has several.
    pub reason: Option<String>,
    /// The one that it goes by comes first.
    pub members: Vec<Member>,
    /// Its compiler has tests for lit.
    #[serde(skip)]
    pub has_lit: bool,
    #[serde(skip)]
    pub(super) standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Open,
    Filed,
    Ignored,
    /// The build that last ran them gets the cases of all members right.
    Fixed,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            State::Open => "open",
            State::Filed => "filed",
            State::Ignored => "ignored",
            State::Fixed => "fixed",
        }
    }
}

/// A stored case, and the group that it is in.
#[derive(Clone, Debug, Serialize)]
pub struct Triaged {
    pub id: Id,
    pub group: Id,
    pub reason: String,
    pub title: String,
    pub priority: Priority,
    pub state: State,
    pub url: Option<String>,
    pub catalogue: Option<Catalogued>,
    pub standing: Standing,
    pub verdict: Verdict,
    pub signature: String,
    pub dir: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Member {
    pub id: Id,
    pub signature: String,
    pub known: bool,
    pub link: Option<String>,
    pub hits: u64,
    pub dir: String,
    #[serde(skip)]
    pub(super) key: Key,
}

/// A store, seen in groups and beside a list of known bugs.
pub(crate) struct Listing<'a> {
    pub store: &'a Store,
    config: &'a Config,
    groups: Groups,
    /// The ids that records of more than one group have.
    ambiguous: BTreeSet<&'a Id>,
}

impl<'a> Listing<'a> {
    pub fn new(store: &'a Store, config: &'a Config) -> Listing<'a> {
        let groups = Groups::of(store.entries().map(|entry| &entry.clues));
        let mut heads: BTreeMap<&Id, BTreeSet<&Key>> = BTreeMap::new();
        for entry in store.entries() {
            heads.entry(&entry.finding.id).or_default().insert(groups.head_of(entry.key()));
        }
        let ambiguous = heads.into_iter().filter(|(_, heads)| heads.len() > 1).map(|(id, _)| id).collect();
        Listing { store, config, groups, ambiguous }
    }

    /// The groups with a member among `hit`, by priority.
    pub(super) fn list(&self, hit: &BTreeSet<&Key>) -> Vec<Listed> {
        let mut list: Vec<_> = self.groups.all().iter().filter_map(|group| self.listed(group, hit)).collect();
        list.sort_by_cached_key(|(kind, it)| (it.priority, it.flaw, *kind, it.verdict, it.signature.clone()));
        list.into_iter().map(|(_, listed)| listed).collect()
    }

    /// The groups that the user has marked, and that a later build has fixed.
    pub(super) fn fixed(&self) -> Vec<Listed> {
        let is_marked = |key: &&Key| self.decision(self.groups.around(key)) != Decision::Open;
        let fixed = self.store.entries().filter(|entry| entry.finding.is_fixed()).map(Entry::key);
        self.list(&fixed.filter(is_marked).collect())
            .into_iter()
            .filter(|listed| listed.state == State::Fixed)
            .collect()
    }

    /// A row for every record, by the priority of its group.
    pub fn rows(&self) -> Vec<Triaged> {
        let mut rows = Vec::new();
        for listed in self.list(&self.store.entries().map(Entry::key).collect()) {
            for Member { id, signature, key, .. } in &listed.members {
                let copies = self.store.copies.iter().filter(|copy| copy.key() == key);
                rows.extend(self.store.get(key).into_iter().chain(copies).map(|entry| Triaged {
                    id: id.clone(),
                    group: listed.id.clone(),
                    reason: listed.reason.clone().unwrap_or_else(|| why_alone(&entry.clues)),
                    title: listed.title.clone(),
                    priority: listed.priority,
                    state: listed.state,
                    url: listed.url.clone(),
                    catalogue: listed.catalogue.clone(),
                    standing: listed.standing,
                    verdict: entry.finding.verdict,
                    signature: signature.clone(),
                    dir: entry.dir.display().to_string(),
                }));
            }
        }
        rows
    }

    fn decision(&self, group: Option<&Group>) -> Decision {
        group.map(|group| self.store.decision(&group.members)).unwrap_or_default()
    }

    /// With its kind of target.
    fn listed(&self, group: &Group, hit: &BTreeSet<&Key>) -> Option<(&str, Listed)> {
        let mut entries: Vec<&Entry> = group.members.iter().filter_map(|key| self.store.get(key)).collect();
        let is_hit = |entry: &Entry| hit.contains(entry.key());
        let is_open = |entry: &Entry| self.known(entry).is_none();
        let known = !entries.iter().any(|entry| is_hit(entry) && is_open(entry));
        entries.iter().any(|entry| is_hit(entry)).then_some(())?;
        entries.sort_by_key(|entry| (is_open(entry) == known, entry.finding.is_fixed(), entry.finding.flaw()));
        let members: Vec<Member> = entries.iter().map(|entry| self.member(entry)).collect();
        let (Entry { finding, clues, .. }, Member { id, signature, link, dir, .. }) = (entries[0], members[0].clone());
        let origin = group.members.iter().map(|key| self.store.hits(key).1).max()?;
        let (state, url) = match self.decision(Some(group)) {
            Decision::Open => (State::Open, None),
            Decision::Ignored => (State::Ignored, None),
            Decision::Filed { url } => (State::Filed, Some(url)),
        };
        let listed = Listed {
            title: title(finding, clues),
            priority: clues.priority,
            state: if entries.iter().all(|entry| entry.finding.is_fixed()) { State::Fixed } else { state },
            url,
            catalogue: entries.iter().find_map(|entry| catalogue::find(&entry.clues)).cloned(),
            id,
            target: finding.target.clone(),
            verdict: finding.verdict,
            signature,
            hits: members.iter().map(|member| member.hits).sum(),
            dir,
            origin,
            lineage: entries.iter().min_by_key(|entry| entry.finding.origin != origin)?.finding.lineage.clone(),
            form: finding.form,
            flaw: finding.flaw(),
            reduced: finding.reduced,
            new: entries.iter().filter(|entry| known || is_open(entry)).all(|entry| self.store.is_new(entry.key())),
            known,
            link,
            reason: group.reason.clone(),
            members,
            has_lit: Descriptor::of_kind(&finding.kind).lit.is_some(),
            standing: finding.standing,
        };
        Some((&finding.kind, listed))
    }

    fn known(&self, Entry { finding, .. }: &Entry) -> Option<&'a KnownBug> {
        self.config.known_bug(&finding.target, &finding.kind, finding.verdict, &finding.spellings())
    }

    /// Where two checks read alike, each goes by its site too.
    fn member(&self, entry: &Entry) -> Member {
        let (Entry { finding, clues, dir, .. }, known) = (entry, self.known(entry));
        let site = clues.site.as_ref().filter(|_| self.ambiguous.contains(&finding.id));
        Member {
            id: if site.is_some() { entry.key().as_id() } else { &finding.id }.clone(),
            signature: site.map_or_else(|| finding.signature.clone(), |site| located(&clues.signature, site)),
            known: known.is_some(),
            link: known.and_then(|bug| bug.link.clone()),
            hits: self.store.hits(entry.key()).0,
            dir: dir.display().to_string(),
            key: entry.key().clone(),
        }
    }

    /// A sentence for each entry in the list of known bugs that matches several of `list`.
    pub(super) fn broad_entries(&self, list: &[Listed]) -> Vec<String> {
        let mut matched: BTreeMap<(&str, &str), BTreeMap<&Id, &str>> = BTreeMap::new();
        for (listed, member) in list.iter().flat_map(|listed| listed.members.iter().map(move |member| (listed, member)))
        {
            if let Some(entry) = self.store.get(&member.key)
                && let Some(bug) = self.known(entry)
            {
                matched.entry((&bug.signature, &entry.finding.kind)).or_default().insert(&listed.id, &member.signature);
            }
        }
        let sentence = |((entry, _), found): ((&str, &str), BTreeMap<&Id, &str>)| {
            let found = Vec::from_iter(found.into_values()).join("`, `");
            format!("the known bug `{entry}` matches several findings; list the one that is meant instead: `{found}`")
        };
        matched.into_iter().filter(|(_, found)| found.len() > 1).map(sentence).collect()
    }
}

fn why_alone(clues: &Clues) -> String {
    match (clues.cures().next(), &clues.experiments) {
        (Some(cure), _) => {
            format!("a plain equivalent of {} cures it, and nothing ties it to another case", cure.noun())
        }
        (None, Some(_)) => "no repair cures it, and no other case fails alike".into(),
        (None, None) => "no other case fails alike, and no repair was tried".into(),
    }
}
