# Bundles the web client and appends its files to `embedded`.
find_program(esbuild esbuild REQUIRED)
set(shop ${PROJECT_SOURCE_DIR}/clients/web/shop)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS clients/web/*.ts clients/web/*.tsx clients/web/*.css
     clients/web/*.webp clients/web/*.json)

set(bundles ${embed_root}/web/shop.js ${embed_root}/web/shop.css)
add_custom_command(OUTPUT ${bundles} DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    COMMAND ${esbuild} shop=${shop}/main.ts shop=${shop}/shop.css --bundle --minify
            --format=esm --target=chrome105,firefox110,safari15.4 --log-level=warning
            --outdir=${embed_root}/web
    VERBATIM)
list(APPEND embedded ${bundles})

foreach(name index.html icon.svg)
    configure_file(${shop}/${name} ${embed_root}/web/${name} COPYONLY)
    list(APPEND embedded ${embed_root}/web/${name})
endforeach()

set(element ${embed_root}/web/pathcast.js)
add_custom_command(OUTPUT ${element} DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    COMMAND ${esbuild} ${PROJECT_SOURCE_DIR}/clients/web/element/index.ts --bundle --minify
            --format=esm --target=chrome105,firefox110,safari15.4 --log-level=warning
            --outfile=${element}
    VERBATIM)
list(APPEND embedded ${element})

# React comes from the system's packages, so that building needs neither Node nor npm.
find_path(react_folder react-dom/client.js REQUIRED
          PATHS /usr/share/nodejs ${PROJECT_SOURCE_DIR}/node_modules)
set(studio ${PROJECT_SOURCE_DIR}/clients/web/studio)
set(bundles ${embed_root}/web/lookdev.js ${embed_root}/web/lookdev.css)
add_custom_command(OUTPUT ${bundles} DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${react_folder}
            ${esbuild} lookdev=${studio}/main.tsx lookdev=${studio}/studio.css --bundle --minify
            --loader:.webp=dataurl
            --format=esm --target=chrome105,firefox110,safari15.4 --log-level=warning
            --outdir=${embed_root}/web
    VERBATIM)
configure_file(${studio}/index.html ${embed_root}/web/lookdev.html COPYONLY)
list(APPEND embedded ${bundles} ${embed_root}/web/lookdev.html)
