//! A window that redraws all the time, and knows where the mouse is pressed.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::Vec2;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

pub trait Scene: Sized {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Result<Self>;

    /// The mouse is down at a point from -1 to 1. Returns the window's new title.
    fn press(&mut self, point: Vec2) -> Result<String>;

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>);
}

pub fn run<S: Scene>(title: &str) -> Result<()> {
    let mut app = App::<S> { title, open: None, result: Ok(()) };
    EventLoop::new().context("cannot open a window; give a PNG path to run without one")?.run_app(&mut app)?;
    app.result
}

struct App<'a, S> {
    title: &'a str,
    open: Option<Open<S>>,
    result: Result<()>,
}

struct Open<S> {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    scene: S,
    mouse: Vec2,
    is_pressed: bool,
}

impl<S: Scene> Open<S> {
    fn new(events: &ActiveEventLoop, title: &str) -> Result<Self> {
        let [width, height] = super::SIZE;
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let window = Arc::new(events.create_window(attributes)?);
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let size = window.inner_size();
        let config = surface
            .get_default_config(&adapter, size.width, size.height)
            .context("the adapter cannot draw to the window")?;
        surface.configure(&device, &config);
        let scene = S::new(&device, &queue, config.format)?;
        Ok(Self { window, surface, config, device, queue, scene, mouse: Vec2::ZERO, is_pressed: false })
    }

    fn redraw(&mut self) -> Result<()> {
        let size = self.window.inner_size();
        if self.is_pressed {
            let point =
                (2.0 * self.mouse / Vec2::new(size.width as f32, size.height as f32) - 1.0) * Vec2::new(1.0, -1.0);
            self.window.set_title(&self.scene.press(point)?);
        }
        let is_resized = (size.width, size.height) != (self.config.width, self.config.height);
        if let Some(wgpu::CurrentSurfaceTexture::Success(frame)) =
            (!is_resized).then(|| self.surface.get_current_texture())
        {
            self.queue.submit([super::render(&self.device, &frame.texture, |pass| self.scene.draw(pass)).finish()]);
            self.queue.present(frame);
        } else {
            (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
            self.surface.configure(&self.device, &self.config);
        }
        self.window.request_redraw();
        Ok(())
    }
}

impl<S: Scene> ApplicationHandler for App<'_, S> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.result = Open::new(events, self.title).map(|open| self.open = Some(open));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::CursorMoved { position, .. } => open.mouse = Vec2::new(position.x as f32, position.y as f32),
            WindowEvent::MouseInput { state, .. } => open.is_pressed = state.is_pressed(),
            WindowEvent::RedrawRequested => self.result = open.redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.result.is_err() {
            events.exit();
        }
    }
}
