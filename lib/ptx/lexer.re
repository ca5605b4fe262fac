#include "ptx/lexer.h"

#include <string.h>

struct token lex(const char *text)
{
    const unsigned char *cursor = (const unsigned char *)text, *marker;
#define TOKEN(kind) return (struct token){kind, text, (const char *)cursor}
    for (;;) {
        text = (const char *)cursor;
        /*!re2c
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYCURSOR = cursor;
        re2c:define:YYMARKER = marker;
        re2c:yyfill:enable = 0;

        follow = [a-zA-Z0-9_$];
        suffix = "." follow+ ("::" follow+)*;
        hex = [0-9a-fA-F];
        exponent = [eE] [+-]? [0-9]+;
        line = [^\r\n\x00]*;

        [ \t\r\n\f\v\x1a]+ | "//" line | "#" [ \t]* ("line" | [0-9]) line { continue; }
        "/*" ([^*\x00] | "*"+ [^*/\x00])* "*"+ "/" { continue; }
        "/*" { TOKEN(TOKEN_INVALID); }

        ([a-zA-Z] follow* | [_$%] follow+) suffix* { TOKEN(TOKEN_NAME); }
        "0" [fF] hex{8} { TOKEN(TOKEN_F32); }
        "0" [dD] hex{16} { TOKEN(TOKEN_F64); }
        ("0" [xX] hex+ | "0" [bB] [01]+ | [0-9]+) "U"? { TOKEN(TOKEN_INTEGER); }
        ([0-9]+ "." [0-9]* | "." [0-9]+) exponent? | [0-9]+ exponent { TOKEN(TOKEN_DECIMAL); }
        suffix { TOKEN(TOKEN_DIRECTIVE); }
        ["] [^"\n\x00]* ["] { TOKEN(TOKEN_STRING); }

        "<<" { TOKEN(TOKEN_SHL); }
        ">>" { TOKEN(TOKEN_SHR); }
        "<=" { TOKEN(TOKEN_LE); }
        ">=" { TOKEN(TOKEN_GE); }
        "==" { TOKEN(TOKEN_EQ); }
        "!=" { TOKEN(TOKEN_NE); }
        "&&" { TOKEN(TOKEN_AND); }
        "||" { TOKEN(TOKEN_OR); }
        [-+*/%&|^~!<>=?:;,@_(){}[\]] { TOKEN(*text); }
        [\x00] { cursor--; TOKEN(TOKEN_END); }
        * { TOKEN(TOKEN_INVALID); }
        */
    }
}

const char *lex_skip_block(const char *text)
{
    size_t depth = 0;
    do {
        struct token token = lex(text + strcspn(text, "{}/\"#"));
        if (token.kind == TOKEN_END)
            return NULL;
        depth += (token.kind == '{') - (token.kind == '}');
        text = token.end;
    } while (depth);
    return text;
}
