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

# Preact comes from npm, because Debian's is too old. The development tools are left out.
find_program(npm npm REQUIRED)
set(npm_folder ${PROJECT_BINARY_DIR}/npm)
foreach(name package.json package-lock.json)
    configure_file(${PROJECT_SOURCE_DIR}/${name} ${npm_folder}/${name} COPYONLY)
endforeach()
add_custom_command(OUTPUT ${npm_folder}/installed DEPENDS ${npm_folder}/package-lock.json
    COMMAND ${npm} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
            --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch installed
    WORKING_DIRECTORY ${npm_folder}
    VERBATIM)

set(studio ${PROJECT_SOURCE_DIR}/clients/web/studio)
set(bundles ${embed_root}/web/lookdev.js ${embed_root}/web/lookdev.css)
add_custom_command(OUTPUT ${bundles} DEPENDS ${web_sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
                                     ${npm_folder}/installed
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${npm_folder}/node_modules
            ${esbuild} lookdev=${studio}/main.tsx lookdev=${studio}/studio.css --bundle --minify
            --loader:.webp=dataurl
            --format=esm --target=chrome105,firefox110,safari15.4 --log-level=warning
            --outdir=${embed_root}/web
    VERBATIM)
configure_file(${studio}/index.html ${embed_root}/web/lookdev.html COPYONLY)
list(APPEND embedded ${bundles} ${embed_root}/web/lookdev.html)
