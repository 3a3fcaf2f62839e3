/* A function's blocks and scopes, with its values written as C would have them. */
#include "rules/dump/page.h"

static const FlagName op_flags[] = {{OP_VIRTUAL, "virtual"},
                                    {OP_IMPLICIT, "implicit"},
                                    {OP_OBJECT, "whole object"},
                                    {OP_NEW, "new memory"},
                                    {OP_PART, "base of this"},
                                    {OP_CODE, "gives code"},
                                    {0}};

static const Value *value_at(const Page *page, guint32 id)
{
    return &page->function->body.values[id];
}

static const char *name_at(const Page *page, guint32 symbol)
{
    return page->function->syms[symbol]->symbol.name;
}

static bool names_object(const Value *address)
{
    return address->kind == VALUE_LOCAL || address->kind == VALUE_GLOBAL || address->kind == VALUE_FIELD ||
           address->kind == VALUE_ELEMENT;
}

/* What lies at an address. */
static const char *spell_target(Page *page, guint32 id)
{
    const Value *address = value_at(page, id);
    if (!names_object(address))
        return page_text(page, "*%s", spell_value(page, id));
    if (address->kind == VALUE_LOCAL)
        return spell_local(page, page->function, address->number);
    if (address->kind == VALUE_GLOBAL)
        return name_at(page, address->symbol);
    bool is_named = names_object(value_at(page, address->left));
    const char *whole = is_named ? spell_target(page, address->left) : spell_value(page, address->left);
    if (address->kind == VALUE_ELEMENT)
        return page_text(page, "%s[%s]", whole, spell_value(page, address->right));
    return page_text(page, "%s%s%s", whole, is_named ? "." : "->",
                     sym_short_name(page->function->syms[address->symbol]));
}

const char *spell_value(Page *page, guint32 id)
{
    const Value *value = value_at(page, id);
    switch ((ValueKind)value->kind) {
    case VALUE_UNKNOWN:
        return "?";
    case VALUE_CONSTANT:
        return page_text(page, "%" G_GINT64_FORMAT, value->number);
    case VALUE_STRING:
        return page_text(page, "string#%04x", (guint16)value->number);
    case VALUE_FUNCTION:
        return name_at(page, value->symbol);
    case VALUE_RESULT:
        return "result_address";
    case VALUE_LOAD:
        return spell_target(page, value->left);
    case VALUE_BINARY:
        return page_text(page, "(%s %s %s)", spell_value(page, value->left),
                         operator_sign((Operator)value->number), spell_value(page, value->right));
    case VALUE_TYPED:
        return page_text(page, "(%s as %s)", spell_value(page, value->left), name_at(page, value->symbol));
    case VALUE_LOCAL:
    case VALUE_GLOBAL:
    case VALUE_FIELD:
    case VALUE_ELEMENT:
        break;
    }
    return page_text(page, "&%s", spell_target(page, id));
}

static const char *spell_call(Page *page, const Op *op)
{
    GString *arguments = page_list(page);
    for (guint i = 0; i < op->argument_count; i++) {
        const char *argument = spell_value(page, op_argument(page->function, op, i));
        page_add(arguments, op_writes_argument(op, i) ? page_text(page, "out %s", argument) : argument);
    }
    const char *call = page_text(page, "call %s(%s)", spell_value(page, op->value), arguments->str);
    return op->target ? page_text(page, "%s = %s", spell_target(page, op->target), call) : call;
}

/* A whole object is copied from an address, or filled with a constant. */
static const char *spell_store(Page *page, const Op *op)
{
    bool is_copy = (op->flags & OP_OBJECT) && value_at(page, op->value)->kind != VALUE_CONSTANT;
    return page_text(page, "%s = %s", spell_target(page, op->target),
                     is_copy ? spell_target(page, op->value) : spell_value(page, op->value));
}

static const char *spell_op(Page *page, const Op *op)
{
    switch ((OpKind)op->kind) {
    case OP_CALL:
        return spell_call(page, op);
    case OP_STORE:
        return spell_store(page, op);
    case OP_THROW:
        return op->flags & OP_ANY
                   ? page_text(page, "rethrow what clause %s caught", spell_value(page, op->value))
                   : page_text(page, "throw %s", name_at(page, op->symbol));
    case OP_USE:
        return page_text(page, "%s %s", op->flags & OP_READ ? "read" : "use", spell_target(page, op->value));
    case OP_AT_EXIT:
        return page_text(page, "at exit, %s destroys %s", spell_value(page, op->value),
                         spell_target(page, op->target));
    case OP_LEAVE:
        return page_text(page, "clean up to scope %u", op->target);
    case OP_CATCH:
        return page_text(page, "clause %s catches %s at block %u", spell_value(page, op->value),
                         op->flags & OP_ANY ? "anything" : name_at(page, op->symbol), op->target);
    case OP_UNSEEN:
        return page_text(page, "unseen: %s", unseen_text((Unseen)op->unseen));
    case OP_RETURN:
        break;
    }
    return op->value ? page_text(page, "result = %s", spell_value(page, op->value)) : "return here";
}

static void dump_site(Page *page, guint site)
{
    const Op *op = function_site(page->function, site);
    GString *notes = page_list(page);
    page_add(notes, page_flags(page, op->flags, op_flags));
    if (op->scope)
        page_add(notes, page_text(page, "in scope %u", op->scope));
    page_line(page, 3, "site %u  %s  %s%s", site, spell_place(page, page->function, op), spell_op(page, op),
              notes->len ? page_text(page, "  [%s]", notes->str) : "");
}

static const char *spell_branch(Page *page, const Block *block)
{
    GString *notes = page_list(page);
    page_add(notes, block->is_loop_test ? "loop test" : "");
    page_add(notes, block->is_assertion ? "assertion" : "");
    if (block->place.line)
        page_add(notes, page_text(page, "at %s:%u", function_file(page->function, block->place.file),
                                  block->place.line));
    return page_text(page, "if %s block %u, else block %u%s", spell_value(page, block->condition),
                     block->next[0], block->next[1], notes->len ? page_text(page, "  [%s]", notes->str) : "");
}

static const char *spell_end(Page *page, const Block *block)
{
    switch ((BlockEnd)block->end) {
    case END_RETURN:
        return "return";
    case END_JUMP:
        return page_text(page, "go to block %u", block->next[0]);
    case END_BRANCH:
        return spell_branch(page, block);
    case END_UNREACHABLE:
        break;
    }
    return "unreachable";
}

void dump_body(Page *page)
{
    const Body *body = &page->function->body;
    page_line(page, 1, "body");
    for (guint i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        page_line(page, 2, "block %u%s", i, block->needs_bad_value ? "  [needs a bad value]" : "");
        for (guint k = 0; k < block->op_count; k++)
            dump_site(page, block->first_op + k);
        page_line(page, 3, "%s", spell_end(page, block));
    }
    for (guint i = 1; i < body->scope_count; i++) {
        page_line(page, 2, "scope %u, in scope %u", i, body->scopes[i].parent);
        dump_site(page, body->op_count + i - 1);
    }
}
