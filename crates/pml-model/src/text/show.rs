//! Resolved expressions and actions as Promela.

use crate::{Action, Expr, ExprKind, Model, Pattern, Place, Receive, Remote};

impl Model {
    /// With macros and inlines expanded, and only the parentheses that are needed.
    pub fn show(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Number(value) => value.to_string(),
            ExprKind::Symbol(mtype, value) => self.show_value(crate::Type::Mtype(*mtype), *value),
            ExprKind::Read(place) => self.show_place(place),
            ExprKind::Unary(operator, operand) => format!(
                "{}{}",
                operator.spelling(),
                self.show_operand(operand, u8::MAX)
            ),
            ExprKind::Binary(operator, left, right) => {
                let precedence = operator.precedence();
                format!(
                    "{} {} {}",
                    self.show_operand(left, precedence),
                    operator.spelling(),
                    self.show_operand(right, precedence + 1)
                )
            }
            ExprKind::Conditional(parts) => format!(
                "({} -> {} : {})",
                self.show(&parts[0]),
                self.show(&parts[1]),
                self.show(&parts[2])
            ),
            ExprKind::Channel(query, channel) => {
                format!("{}({})", query.spelling(), self.show_place(channel))
            }
            ExprKind::Poll(receive) => self.show_receive(receive, "[", "]"),
            ExprKind::At(remote, locations) => {
                // The label that the locations share, or the one written if no process can be there.
                let mut labels = locations
                    .iter()
                    .take(1)
                    .flat_map(|&location| &self[location].labels);
                let written = self.text(expr.span);
                let written = written
                    .rsplit('@')
                    .next()
                    .unwrap_or_default()
                    .trim_matches([' ', ')']);
                let label = labels
                    .clone()
                    .find(|label| *label == written)
                    .or_else(|| labels.next());
                format!(
                    "{}@{}",
                    self.show_remote(remote),
                    label.map_or(written, String::as_str)
                )
            }
            ExprKind::RemoteRead(remote, place) => {
                format!("{}:{}", self.show_remote(remote), self.show_place(place))
            }
            ExprKind::Pid => "_pid".into(),
            ExprKind::ProcessCount => "_nr_pr".into(),
            ExprKind::Last => "_last".into(),
            ExprKind::Timeout => "timeout".into(),
            ExprKind::NoProgress => "np_".into(),
            ExprKind::Enabled(pid) => format!("enabled({})", self.show(pid)),
            ExprKind::PcValue(pid) => format!("pc_value({})", self.show(pid)),
            ExprKind::Priority(pid) => format!("get_priority({})", self.show(pid)),
        }
    }

    fn show_operand(&self, operand: &Expr, weakest: u8) -> String {
        let precedence = match operand.kind {
            ExprKind::Binary(operator, ..) => operator.precedence(),
            // `--x` and `!!x` would be other tokens.
            ExprKind::Unary(..) | ExprKind::Number(..0) => u8::MAX - 1,
            _ => u8::MAX,
        };
        if precedence < weakest {
            format!("({})", self.show(operand))
        } else {
            self.show(operand)
        }
    }

    pub fn show_place(&self, place: &Place) -> String {
        self.path_text(
            place.variable,
            place.indices.iter().map(|index| self.show(index)),
        )
    }

    fn show_remote(&self, remote: &Remote) -> String {
        let name = &self[remote.proctype].name;
        remote
            .pid
            .as_ref()
            .map_or_else(|| name.clone(), |pid| format!("{name}[{}]", self.show(pid)))
    }

    fn show_receive(&self, receive: &Receive, open: &str, close: &str) -> String {
        let fields = receive.patterns.iter().map(|pattern| match pattern {
            Pattern::Equal(
                value @ Expr {
                    kind: ExprKind::Number(_) | ExprKind::Symbol(..),
                    ..
                },
            ) => self.show(value),
            Pattern::Equal(value) => format!("eval({})", self.show(value)),
            Pattern::Bind(place) => self.show_place(place),
            Pattern::Ignore => "_".into(),
        });
        let operator = if receive.anywhere { "??" } else { "?" };
        format!(
            "{}{operator}{open}{}{close}",
            self.show_place(&receive.channel),
            fields.collect::<Vec<_>>().join(", ")
        )
    }

    fn show_all(&self, values: &[Expr]) -> String {
        values
            .iter()
            .map(|value| self.show(value))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Of the actions that `for`, `select` and declarations stand for.
    pub(super) fn show_action(&self, action: &Action) -> String {
        match action {
            Action::Condition(condition) => self.show(condition),
            Action::Else => "else".into(),
            Action::Assign(place, value) => {
                format!("{} = {}", self.show_place(place), self.show(value))
            }
            Action::Initialise(variable, values) => {
                let name = self.path_text(*variable, std::iter::empty::<u32>());
                match &values[..] {
                    [value] => format!("{name} = {}", self.show(value)),
                    _ => format!("{name} = {{ {} }}", self.show_all(values)),
                }
            }
            Action::Send {
                channel, values, ..
            } => format!("{}!{}", self.show_place(channel), self.show_all(values)),
            Action::Receive { receive, .. } => self.show_receive(receive, "", ""),
            _ => "skip".into(),
        }
    }
}
