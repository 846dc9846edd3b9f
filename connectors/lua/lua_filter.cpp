#include "connectors/lua/lua_filter.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <lua.hpp>

#include <array>
#include <cmath>
#include <cstdlib>

namespace penstock {
namespace {

constexpr int max_instructions = 1'000'000;
constexpr std::size_t max_memory_bytes = std::size_t{64} << 20U;
constexpr std::size_t max_error_bytes = 500;

/// Not `pcall`, which could swallow the end of the instructions.
constexpr std::array unsafe_globals{"collectgarbage", "dofile", "getmetatable", "load",
                                    "loadfile",       "pcall",  "print",        "rawset",
                                    "setmetatable",   "warn",   "xpcall",       "_G"};

/// Places on the stack, between runs.
enum slot : std::uint8_t { script_at = 1, row_at, inheritance_at };

/// Lua is linked as C++, so its errors unwind as exceptions do.
class sandbox {
public:
  explicit sandbox(const std::string& source) : state_{lua_newstate(allocate, this), lua_close} {
    lua_State* lua = state_.get();
    *static_cast<sandbox**>(lua_getextraspace(lua)) = this;
    if (luaL_loadbufferx(lua, source.data(), source.size(), "=line", "t") != LUA_OK)
      throw failure{
          {.what = fmt::format("is not Lua 5.4: {}", without_quotation(lua_tostring(lua, -1))),
           .fix = "correct it"}};
    lua_newuserdatauv(lua, 0, 0);
    const std::array<luaL_Reg, 3> access{{{"__index", get}, {"__newindex", set}, {}}};
    lua_newtable(lua);
    luaL_setfuncs(lua, access.data(), 0);
    lua_setmetatable(lua, row_at);
    lua_newtable(lua);
    open_libraries(lua);
    lua_setfield(lua, inheritance_at, "__index");
  }

  bool run(draft_row& given) {
    lua_State* lua = state_.get();
    row_ = &given;
    lua_settop(lua, inheritance_at);
    lua_pushcfunction(lua, call_script);
    for (const int index : {script_at, row_at, inheritance_at})
      lua_pushvalue(lua, index);
    lua_sethook(lua, stop, LUA_MASKCOUNT, max_instructions);
    const int status = lua_pcall(lua, inheritance_at, 1, 0);
    if (status == LUA_ERRMEM)
      throw filter_fault{fmt::format("needs more than {} MiB", max_memory_bytes >> 20U)};
    if (status != LUA_OK)
      throw filter_fault{fmt::format(
          "fails: {}", lua_type(lua, -1) == LUA_TSTRING
                           ? std::string_view{lua_tostring(lua, -1)}.substr(0, max_error_bytes)
                           : "with no text")};
    return !lua_isboolean(lua, -1) || lua_toboolean(lua, -1) != 0;
  }

private:
  /// What it stumbled on may be a secret.
  static std::string_view without_quotation(std::string_view error) {
    return error.substr(0, error.find(" near "));
  }

  static void open_libraries(lua_State* lua) {
    luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
    for (const auto& [name, open] : {luaL_Reg{LUA_STRLIBNAME, luaopen_string},
                                     {LUA_MATHLIBNAME, luaopen_math},
                                     {LUA_TABLIBNAME, luaopen_table},
                                     {LUA_UTF8LIBNAME, luaopen_utf8}}) {
      luaL_requiref(lua, name, open, 1);
      // A comparison must get from a row what the stream got.
      for (const char* function : {"random", "randomseed", "dump"}) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, function);
      }
      seal(lua);
      lua_setfield(lua, -2, name);
    }
    for (const char* name : unsafe_globals) {
      lua_pushnil(lua);
      lua_setfield(lua, -2, name);
    }
  }

  /// Replaces the library on top of the stack with a view of it, since all rows share that.
  static void seal(lua_State* lua) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_rotate(lua, -3, -1);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, refuse_change);
    lua_setfield(lua, -2, "__newindex");
    lua_setmetatable(lua, -2);
  }

  static int refuse_change(lua_State* lua) {
    return luaL_error(lua, "a library cannot be changed");
  }

  /// With globals of its own, so that no row sees what another left.
  static int call_script(lua_State* lua) {
    lua_createtable(lua, 0, 1);
    lua_pushvalue(lua, row_at);
    lua_setfield(lua, -2, "row");
    lua_pushvalue(lua, inheritance_at);
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    lua_setupvalue(lua, script_at, 1);
    lua_pushvalue(lua, script_at);
    lua_call(lua, 0, 1);
    // Otherwise the row would go on with the values that the script meant to leave out.
    lua_getfield(lua, -2, "row");
    const bool is_same_row = lua_rawequal(lua, -1, row_at) != 0;
    lua_pop(lua, 1);
    if (!is_same_row || lua_istable(lua, -1))
      return luaL_error(lua, "a script cannot replace the row; assign to its columns");
    return 1;
  }

  static draft_row& row_of(lua_State* lua) {
    return *(*static_cast<sandbox**>(lua_getextraspace(lua)))->row_;
  }

  static int get(lua_State* lua) {
    const char* name = luaL_checkstring(lua, 2);
    const value cell = row_of(lua)[name];
    if (!cell.is_known())
      return luaL_error(lua, "the row has no column %s", name);
    if (cell.is_null())
      lua_pushnil(lua);
    else
      lua_pushlstring(lua, cell.bytes().data(), cell.bytes().size());
    return 1;
  }

  static int set(lua_State* lua) {
    const std::string_view name = luaL_checkstring(lua, 2);
    draft_row& given = row_of(lua);
    if (name.empty() || name.size() > max_name_bytes || !is_utf8(name) ||
        given.cells.size() > max_columns)
      return luaL_error(lua, "the row cannot have such a column, or so many");
    if (lua_isnil(lua, 3)) {
      given.set(name, value::null());
    } else if (lua_isboolean(lua, 3)) {
      given.set(name, value{lua_toboolean(lua, 3) != 0 ? "1" : "0"});
    } else if (lua_type(lua, 3) == LUA_TNUMBER && lua_isinteger(lua, 3) == 0) {
      if (!std::isfinite(lua_tonumber(lua, 3)))
        return luaL_error(lua, "a column cannot have a number that is not finite");
      given.set(name, value{fmt::to_string(lua_tonumber(lua, 3))}); // Lua's own text has 14 digits.
    } else if (std::size_t size = 0; const char* bytes = lua_tolstring(lua, 3, &size)) {
      given.set(name, value{{bytes, size}});
    } else {
      return luaL_error(lua, "a column cannot have a %s", luaL_typename(lua, 3));
    }
    return 0;
  }

  static void stop(lua_State* lua, lua_Debug* /*where*/) {
    luaL_error(lua, "it takes more than %d instructions", max_instructions);
  }

  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
    std::size_t& used = static_cast<sandbox*>(self)->used_bytes_;
    old_size = block == nullptr ? 0 : old_size;
    if (size > old_size && size - old_size > max_memory_bytes - used)
      return nullptr;
    used += size - old_size;
    if (size > 0)
      return std::realloc(block, size);
    std::free(block);
    return nullptr;
  }

  std::size_t used_bytes_ = 0;
  draft_row* row_ = nullptr;
  std::unique_ptr<lua_State, decltype(&lua_close)> state_;
};

} // namespace

std::function<filter::action()> compile_lua(const std::string& source) {
  const sandbox only_to_check{source};
  return [source] {
    return [box = std::make_shared<sandbox>(source)](draft_row& given) { return box->run(given); };
  };
}

} // namespace penstock
