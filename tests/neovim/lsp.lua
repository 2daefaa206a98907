-- Drives the language server through Neovim's own client. Run it with .ci/editor-test.

local binary = assert(vim.env.PML_CHECK, "set PML_CHECK to the program")
local folder = vim.fn.tempname() .. " é"
vim.fn.mkdir(folder)

-- As in docs/editors.md, with headers too.
vim.filetype.add({ extension = { pml = "promela", rml = "rml", h = "promela" } })
vim.lsp.config("pml-check", {
  cmd = { binary, "lsp" },
  filetypes = { "promela", "rml" },
  init_options = { defines = {} },
  flags = { debounce_text_changes = 0 },
})
vim.lsp.enable("pml-check")

---@param what string
---@param wanted any
---@param get fun(): any
local function await(what, wanted, get)
  local is_met = vim.wait(30000, function()
    return vim.deep_equal(get(), wanted)
  end, 5)
  assert(is_met, ("%s: wanted %s, got %s"):format(what, vim.inspect(wanted), vim.inspect(get())))
  io.write("ok  ", what, "\n")
end

---@return vim.lsp.Client
local function client()
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end

--- Opens a buffer that is never saved.
---@param name string
---@param lines string[]
local function open(name, lines)
  vim.cmd.edit(vim.fn.fnameescape(folder .. "/" .. name))
  vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
  assert(vim.wait(30000, function()
    return client() ~= nil
  end))
end

---@return string[] marks such as "3 ERROR", in order
local function marks()
  local all = vim.tbl_map(function(it)
    return (it.lnum + 1) .. " " .. vim.diagnostic.severity[it.severity]
  end, vim.diagnostic.get(0))
  table.sort(all)
  return all
end

---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@return any result for the cursor's place
local function ask(method)
  local answer = assert(client():request_sync(method, vim.lsp.util.make_position_params(0, "utf-16"), 30000, 0))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

---@param title string a Lua pattern
---@return lsp.Command?
local function lens(title)
  for _, each in ipairs(ask("textDocument/codeLens")) do
    if each.command.title:find(title) then
      return each.command
    end
  end
end

---@param title string
---@param is_shown boolean
local function await_lens(title, is_shown)
  await(("the lens `%s` %s"):format(title, is_shown and "shows" or "is gone"), is_shown, function()
    return lens(title) ~= nil
  end)
end

---@param title string
local function click(title)
  client():exec_cmd(assert(lens(title), title), { bufnr = 0 })
end

open("m.pml", {
  '#include "lock.h"',
  "active [2] proctype P() {",
  "  count = = 1",
  "  /* 𝄞é */ enter(count)",
  "  cuont--",
  "  0 < count < 2",
  "  goto nowhere",
  "}",
})
local model = vim.api.nvim_get_current_buf()
await("a missing include is the only error", { "1 ERROR" }, marks)
open("lock.h", { "#define LIMIT (1 + 1)", "byte count", "inline enter(n) { n++; assert(count < LIMIT) }" })
vim.cmd.buffer(model)
await("every mistake, through an unsaved include", { "3 ERROR", "5 ERROR", "6 WARN", "7 ERROR" }, marks)
vim.cmd("7d | 6d | 5s/cuont/count/ | 3d")
await("mending clears them", {}, marks)

vim.fn.search("enter(\\zscount", "w")
await("hover", "```promela\nbyte count\n```\nGlobal. From 0 to 255.", function()
  return ask("textDocument/hover").contents.value
end)
await("the outline", "P", function()
  return ask("textDocument/documentSymbol")[1].name
end)
await("completion", true, function()
  return vim.iter(ask("textDocument/completion")):any(function(item)
    return item.label == "LIMIT"
  end)
end)
await("semantic colours", { static = true }, function()
  return vim.tbl_get(vim.lsp.semantic_tokens.get_at_pos() or {}, 1, "modifiers")
end)
vim.lsp.buf.rename("inside")
await("renaming", { "  /* 𝄞é */ enter(inside)", "  inside--" }, function()
  return vim.api.nvim_buf_get_lines(model, 2, 4, true)
end)

click("Check safety")
await_lens("^violated: ", true)
vim.fn.search("enter", "w")
vim.lsp.buf.definition()
await("going to a definition", "inline enter(n) { n++; assert(inside < LIMIT) }", vim.api.nvim_get_current_line)
await("the failing line is marked", { "3 ERROR" }, marks)
await("with the explanation", true, function()
  return vim.diagnostic.get(0)[1].message:find("inside = 2", 1, true) ~= nil
end)
vim.cmd("1s/1 + 1/3/")
await("an edit drops the verdict", {}, marks)
vim.cmd.buffer(model)
click("Check safety")
await_lens("^holds: ", true)

open("fair.pml", {
  "bit done, turn",
  "active proctype spin() { do :: turn = !turn od }",
  "active proctype finish() { done = 1 }",
  "ltl ends { <> done }",
})
click("Check ends")
await("a formula is violated", { "4 ERROR" }, marks)
click("with weak fairness")
await_lens("^holds under weak fairness", true)
await("and holds with fairness", {}, marks)

open("endless.pml", { "int a, b", "active proctype P() { do :: a = a * 31 + b :: b = b * 17 + a + 1 :: assert(a != b || a != b + 1) od }" })
click("Check safety")
await_lens("^Stop", true)
click("^Stop")
await_lens("^Stop", false)
local _, request = client():request("workspace/executeCommand", assert(lens("Check safety")) --[[@as table]], function() end)
await_lens("^Stop", true)
client():cancel_request(assert(request))
await_lens("^Stop", false)

open("spec.rml", { "a matches {name: 'a'};", "Main = a (;" })
await("RML", { "2 ERROR" }, marks)

local server = client()
server:stop()
await("the server exits", true, function()
  return server.rpc.is_closing()
end)
